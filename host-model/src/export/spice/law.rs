//! The compact model's loss for one loop, as in `cahr_core::compact`.

use super::meter::Reading;
use super::netlist::{Netlist, Node, limit, nearest, products, ramps};
use cahr_core::Magnetisation;
use cahr_core::compact::law::{CORRECTION_LIMIT, INPUT_LIMIT, TREND_GRID, kind};
use cahr_core::compact::site::{ORIGIN, WARMTH_K};
use cahr_core::compact::table::{COLDEST_C, Law, STEP_K, Span, TEMPERATURES, TREND_SIZES, Table};
use cahr_core::compact::{bias, calibration};
use cahr_core::perceptron::{BEND_PEAK, read};

/// The argument of an exponential stops here, where the solver's trials could overflow it.
const LARGEST_EXPONENT: f32 = 40.0;

/// The voltages of a pace and a size, and the parameter of a warmth.
struct Site {
    pace: Node,
    size: Node,
    warmth: String,
}

impl Site {
    fn within(&self, netlist: &mut Netlist, name: &str, spans: &[Span; 3]) -> Self {
        Self {
            pace: netlist.signal(&format!("{name}_pace"), nearest(spans[0].get(), &self.pace)),
            size: netlist.signal(&format!("{name}_size"), nearest(spans[1].get(), &self.size)),
            warmth: netlist.parameter(&format!("{name}_warmth"), nearest(spans[2].get(), &self.warmth)),
        }
    }
}

fn exp(node: &Node) -> String {
    format!("exp(min({node},{LARGEST_EXPONENT}))")
}

/// The parameters that place a temperature in the model's tables.
struct Temperature(Vec<String>);

impl Temperature {
    fn new(netlist: &mut Netlist, warmth: &str) -> Self {
        let position = format!("({}+{WARMTH_K}*{warmth})/{STEP_K}", ORIGIN[2] - COLDEST_C);
        let ramps = ramps(&netlist.parameter(&format!("{warmth}_at"), position), TEMPERATURES);
        Self((0..).zip(ramps).map(|(step, ramp)| netlist.parameter(&format!("{warmth}{step}"), ramp)).collect())
    }

    fn look_up(&self, table: [f32; TEMPERATURES]) -> String {
        format!("{}{}", table[0], products(table.windows(2).map(|pair| pair[1] - pair[0]), &self.0))
    }
}

/// ln P without a bias. `fitted` is the nearest site with data.
fn ln_unbiased(
    netlist: &mut Netlist,
    law: &Law,
    [site, fitted]: [&Site; 2],
    trends: &[Node; 2],
    form: &Reading,
) -> String {
    let Site { pace, size, warmth } = fitted;
    let Reading { root, first, second, dwell, asymmetry, .. } = form;
    netlist.comment("A sum of positive terms.");
    let square = netlist.signal("near_square", format!("{size}*{size}"));
    let resonance = law.sum.resonance.get();
    let beyond = netlist.signal("beyond", format!("{}+{second}-{first}{:+}", site.pace, -resonance));
    let steep = netlist.signal("steep", format!("{resonance}+0.5*({beyond}-sqrt({beyond}*{beyond}+1))"));
    let terms: [Node; 8] = std::array::from_fn(|term| {
        let [by_size, by_warmth, by_square, by_both, by_warmths, powers @ ..] =
            law.sum.terms.weights.map(|row| row[term].get());
        let level = law.sum.terms.biases[term].get();
        let constant = format!("{{{level}{by_warmth:+}*{warmth}{by_warmths:+}*{warmth}*{warmth}}}");
        let of_size = [(format!("{{{by_size}{by_both:+}*{warmth}}}"), size), (by_square.to_string(), &square)];
        let powers =
            powers.into_iter().zip([&site.pace, root, first, dwell, &steep]).chain([(1.0, &trends[kind(term)])]);
        let powers = powers.filter(|(power, _)| *power != 0.0).map(|(power, log)| (power.to_string(), log));
        netlist.sum(&format!("term{term}"), constant, of_size.into_iter().chain(powers))
    });
    let terms = terms.map(|term| netlist.signal(&format!("{}e", term.0), exp(&term)));
    let total = netlist.sum("total", 0, terms.iter().map(|term| (1, term)));
    let ln_total = netlist.signal("ln_total", format!("ln(max({total},1e-20))"));

    netlist.comment("Its bounded correction.");
    let inputs = [
        format!("1.5*{pace}"),
        size.to_string(),
        format!("{}-1.3", exp(size)),
        format!("{{{warmth}}}"),
        limit(format!("2*{first}-1"), INPUT_LIMIT),
        limit(format!("8*({first}-2*{root})-0.5"), INPUT_LIMIT),
        limit(format!("3*{dwell}-1"), INPUT_LIMIT),
        format!("3*{asymmetry}-0.7"),
        limit(format!("3*({second}-{first}-2*{root})-0.5"), INPUT_LIMIT),
    ];
    let correction = netlist.perceptron("fix", &law.correction, inputs);
    let correction = netlist.signal("held", limit(correction, BEND_PEAK));
    format!("{}+2*{}+{ln_total} +{CORRECTION_LIMIT}*{}", site.pace, site.size, netlist.bend(&correction))
}

/// For each kind of term, the trend at the first site less that at the second, as sums over ramps along the size.
fn trends(netlist: &mut Netlist, law: &Law, sites: [(&Site, &Temperature); 2]) -> [Node; 2] {
    let ramps = [("here", sites[0].0), ("there", sites[1].0)].map(|(name, site)| {
        let position = netlist.signal(name, format!("({}{:+})/{}", site.size, -TREND_GRID[0], TREND_GRID[1]));
        let ramps = (0..).zip(ramps(&position.to_string(), TREND_SIZES));
        ramps.map(|(step, ramp)| netlist.signal(&format!("{name}{step}"), ramp)).collect::<Vec<_>>()
    });
    std::array::from_fn(|kind| {
        let [here, there] = [(0, 1.0), (1, -1.0)].map(|(place, sign): (usize, f32)| {
            let at = |size: Option<usize>, index: usize| size.map_or(0.0, |size| law.trend[size][index][kind].get());
            std::array::from_fn::<_, TREND_SIZES, _>(|size| {
                let step = std::array::from_fn(|index| sign * (at(Some(size), index) - at(size.checked_sub(1), index)));
                netlist.parameter(&format!("trend{kind}_{place}{size}"), sites[place].1.look_up(step))
            })
        });
        let weights = here[1..].iter().chain(&there[1..]).map(|name| format!("{{{name}}}"));
        netlist.sum(
            &format!("trend{kind}"),
            format!("{{{}+{}}}", here[0], there[0]),
            weights.zip(ramps.iter().flatten()),
        )
    })
}

/// ln of the bias's factor, over its strength.
fn ln_bias(netlist: &mut Netlist, table: &Table, site: &Site, form: &Reading) -> Node {
    netlist.comment("The effect of the DC bias.");
    let site = site.within(netlist, "biased", &table.bias.fitted);
    let inputs = [
        format!("1.5*{}", site.pace),
        site.size.to_string(),
        format!("4*min({}*{}/{{saturation_t}},0.75)-1", exp(&site.size), ORIGIN[1]),
        format!("{{{}}}", site.warmth),
        limit(format!("2*{}-1", form.first), 0.7 * INPUT_LIMIT),
        format!("max(3*{}-1,-1)", form.dwell),
        format!("3*min({},0.7)-0.7", form.asymmetry),
        format!("6*min({{dc_share}},{})-2", bias::LARGEST_FITTED_SHARE),
    ];
    netlist.perceptron("factor", &table.bias.factor, inputs)
}

fn ln_calibration(netlist: &mut Netlist, table: &Table, site: &Site, form: &Reading) -> Node {
    netlist.comment("The calibration.");
    let [pace, size, warmth] = [site.pace.to_string(), site.size.to_string(), format!("{{{}}}", site.warmth)]
        .map(|value| limit(value, calibration::REACH));
    let first = format!("(min({},{})-0.5)", form.first, calibration::REACH);
    let curvatures = [(&pace, &pace), (&pace, &size), (&size, &size), (&warmth, &warmth), (&pace, &first)]
        .map(|(one, other)| format!("{one}*{other}"));
    let plane = [pace, size, warmth, first, format!("({}-0.3)", form.dwell), "{strength}".into()];
    let [constant, weights @ ..] = read(&table.calibration.coefficients);
    netlist.signal("calibration", format!("{constant}{}", products(weights, &[&plane[..], &curvatures].concat())))
}

/// ln of the loss in W/m³. It also defines the parameters `saturation_t` and `dc_share`.
pub(super) fn ln_loss(netlist: &mut Netlist, table: &Table, form: &Reading, is_biased: bool) -> Node {
    let (law, limits) = (&table.law, &table.limits);
    netlist.comment("The temperature, and the DC flux density as a share of saturation.");
    let celsius = nearest(limits.temperature_c.get(), "celsius");
    let warmth = netlist.parameter("warmth", format!("({celsius}-{})/{WARMTH_K}", ORIGIN[2]));
    let temperature = Temperature::new(netlist, &warmth);
    netlist.parameter("saturation_t", temperature.look_up(read(&limits.saturation_t)));
    if is_biased {
        netlist.parameter("permeability", temperature.look_up(read(&limits.permeability)));
        netlist.parameter("drive", format!("{:e}*permeability*abs(bias)/saturation_t", Magnetisation::MU_0));
    }
    netlist.parameter("dc_share", if is_biased { "drive/sqrt(1+drive*drive)" } else { "0" });
    netlist.parameter("strength", format!("3*dc_share*dc_share/(dc_share+{})", bias::KNEE));

    netlist.comment("The nearest point at which there were data.");
    let site = Site { pace: form.pace.clone(), size: form.size.clone(), warmth };
    let fitted = site.within(netlist, "near", &law.fitted);

    netlist.comment("The trend from there to here.");
    let fitted_temperature = Temperature::new(netlist, &fitted.warmth);
    let trends = trends(netlist, law, [(&site, &temperature), (&fitted, &fitted_temperature)]);
    let mut sum = ln_unbiased(netlist, law, [&site, &fitted], &trends, form);
    if is_biased {
        sum += &format!(" +{{strength}}*{}", ln_bias(netlist, table, &site, form));
    }
    if table.calibration.is_present() {
        sum += &format!(" +{}", ln_calibration(netlist, table, &site, form));
    }
    netlist.signal("ln_loss", sum)
}
