/* Integrals over a stretch of the waveform. s is dB/dt in tesla per period, and the last four are those of
 * sqrt|s|, |s|, s^2 and s over the flux travelled. */
typedef struct {
    float time, mean_t, scatter, root, first, second, lean;
} $_stretch;

/* A closed loop: its size, its duration in periods, and numbers of its shape that are 0 for a symmetric triangle. */
typedef struct {
    float peak_t, time, root, first, second, dwell, asymmetry;
} $_loop;

/* ln of the frequency, ln of the peak, and the temperature, each counted from the middle of the data. */
typedef struct {
    float pace, size, warmth;
} $_site;

typedef struct {
    const float *seconds, *slew_t_per_s;
    int count;
    float frequency_hz, mean_slew_t_per_s, temperature_c, saturation_t, dc_flux_t;
    float swing_t, mean_t, slope_integral;
} $_period;

/* The rises and falls that are not yet part of a closed loop. Those at even places fall. Flux counts from the top. */
typedef struct {
    float start_t[$_open_strokes];
    $_stretch strokes[$_open_strokes];
    int last;
    float flux_t, top_t, loss_w_per_m3;
} $_rainflow;

static inline float $_min(float a, float b) { return a < b ? a : b; }
static inline float $_max(float a, float b) { return a > b ? a : b; }
static inline float $_clamp(float x, float low, float high) { return $_min($_max(x, low), high); }
static inline float $_limit(float x, float bound) { return $_clamp(x, -bound, bound); }
static inline int $_inside(float x, float low, float high) { return x >= low && x <= high; }

static inline float $_bend(float x) { return x / (1.0f + x * x * 0.25f); }

/* A linear layer, whose biases come first. Returns the end of its weights. */
static inline const float *$_layer(const float *weights, const float *in, int inputs, float *out, int outputs) {
    int i, o;
    for (o = 0; o < outputs; o++) out[o] = *weights++;
    for (i = 0; i < inputs; i++) {
        const float value = in[i];
        for (o = 0; o < outputs; o++) out[o] += *weights++ * value;
    }
    return weights;
}

/* `hidden` has room for both hidden layers. */
static inline float $_perceptron(const float *weights, const float *in, int inputs, float *hidden, int first, int second) {
    float out;
    int o;
    weights = $_layer(weights, in, inputs, hidden, first);
    for (o = 0; o < first; o++) hidden[o] = $_bend(hidden[o]);
    weights = $_layer(weights, hidden, first, hidden + first, second);
    for (o = first; o < first + second; o++) hidden[o] = $_bend(hidden[o]);
    $_layer(weights, hidden + first, second, &out, 1);
    return out;
}

/* The step among evenly spaced points that holds `position`, or the nearest. */
static inline int $_locate(float position, int points) {
    return (int)$_clamp(position, 0.0f, (float)(points - 2));
}

static inline float $_at_temperature(const float *table, float temperature_c) {
    const float position = (temperature_c - $_coldest_c) * (1.0f / $_step_k);
    const int index = $_locate(position, $_temperatures);
    return table[index] + (table[index + 1] - table[index]) * (position - (float)index);
}

static inline $_site $_within($_site site, const float *spans) {
    site.pace = $_clamp(site.pace, spans[0], spans[1]);
    site.size = $_clamp(site.size, spans[2], spans[3]);
    site.warmth = $_clamp(site.warmth, spans[4], spans[5]);
    return site;
}

/* ln of a factor on the terms of one kind. Its differences carry the loss beyond the data. */
static inline float $_ln_trend($_site at, int kind) {
    const float temperature_c = $_origin[2] + at.warmth * $_warmth_k;
    const float size = (at.size - $_trend_grid[0]) / $_trend_grid[1];
    const int smaller = $_locate(size, $_trend_sizes);
    const float *table = $_trend + (kind * $_trend_sizes + smaller) * $_temperatures;
    const float below = $_at_temperature(table, temperature_c);
    return below + ($_at_temperature(table + $_temperatures, temperature_c) - below) * (size - (float)smaller);
}

/* ln P without a bias: a sum of positive terms, times a bounded correction. */
static inline float $_ln_loss($_site site, const $_loop *loop) {
    const $_site at = $_within(site, $_fitted);
    const float beyond = site.pace + (loop->second - loop->first) - $_resonance;
    const float logs[10] = {at.size, at.warmth, at.size * at.size, at.size * at.warmth, at.warmth * at.warmth,
        site.pace, loop->root, loop->first, loop->dwell, $_resonance + 0.5f * (beyond - sqrtf(beyond * beyond + 1.0f))};
    const float inputs[$_correction_inputs] = {
        1.5f * at.pace,
        at.size,
        expf(at.size) - 1.3f,
        at.warmth,
        $_limit(2.0f * loop->first - 1.0f, $_input_limit),
        $_limit(8.0f * (loop->first - 2.0f * loop->root) - 0.5f, $_input_limit),
        $_limit(3.0f * loop->dwell - 1.0f, $_input_limit),
        3.0f * loop->asymmetry - 0.7f,
        $_limit(3.0f * (loop->second - loop->first - 2.0f * loop->root) - 0.5f, $_input_limit),
    };
    float terms[8], trend[2], hidden[$_correction_first + $_correction_second], sum = 0.0f, correction;
    int i;
    $_layer($_sum, logs, 10, terms, 8);
    for (i = 0; i < 2; i++) trend[i] = $_ln_trend(site, i) - $_ln_trend(at, i);
    for (i = 0; i < 8; i++) sum += expf(terms[i] + trend[i / 2 % 2]);
    correction = $_perceptron($_correction, inputs, $_correction_inputs, hidden,
        $_correction_first, $_correction_second);
    return site.pace + 2.0f * site.size + logf(sum) + $_correction_limit * $_bend($_limit(correction, $_bend_peak));
}

/* ln of the factor for a DC flux density of this share of saturation, over the bias's strength. */
static inline float $_ln_bias($_site site, const $_loop *loop, float share, float saturation_t) {
    const $_site at = $_within(site, $_bias_fitted);
    const float inputs[$_bias_inputs] = {
        1.5f * at.pace,
        at.size,
        4.0f * $_min(expf(at.size) * $_origin[1] / saturation_t, 0.75f) - 1.0f,
        at.warmth,
        $_limit(2.0f * loop->first - 1.0f, 0.7f * $_input_limit),
        $_max(3.0f * loop->dwell - 1.0f, -1.0f),
        3.0f * $_min(loop->asymmetry, 0.7f) - 0.7f,
        6.0f * $_min(share, $_largest_share) - 2.0f,
    };
    float hidden[$_bias_first + $_bias_second];
    return $_perceptron($_bias, inputs, $_bias_inputs, hidden, $_bias_first, $_bias_second);
}

/* ln of the factor from `cahr calibrate`. */
static inline float $_ln_calibration($_site at, const $_loop *loop, float strength) {
    const float pace = $_limit(at.pace, $_reach), size = $_limit(at.size, $_reach);
    const float warmth = $_limit(at.warmth, $_reach), first = $_min(loop->first, $_reach) - 0.5f;
    const float terms[11] = {pace, size, warmth, first, loop->dwell - 0.3f, strength,
        pace * pace, pace * size, size * size, warmth * warmth, pace * first};
    float sum;
    $_layer($_calibration, terms, 11, &sum, 1);
    return sum;
}

/* The loss of one such loop in each period. */
static inline float $_score(const $_period *period, const $_loop *loop, float dc_flux_t) {
    const float share = $_min(dc_flux_t / period->saturation_t, 1.0f);
    const float strength = 3.0f * share * share / (share + $_knee);
    $_site site;
    float ln_loss;
    site.pace = logf(period->frequency_hz / loop->time * (1.0f / $_origin[0]));
    site.size = logf(loop->peak_t * (1.0f / $_origin[1]));
    site.warmth = (period->temperature_c - $_origin[2]) * (1.0f / $_warmth_k);
    ln_loss = $_ln_loss(site, loop);
    if (share > 0.0f) ln_loss += strength * $_ln_bias(site, loop, share, period->saturation_t);
    return expf(ln_loss + $_ln_calibration(site, loop, strength)) * loop->time;
}

static inline void $_join($_stretch *to, const $_stretch *more) {
    const float time = to->time + more->time, gap_t = more->mean_t - to->mean_t;
    const float share = more->time / $_max(time, FLT_MIN);
    to->scatter += more->scatter + gap_t * gap_t * to->time * share;
    to->time = time;
    to->mean_t += gap_t * share;
    to->root += more->root;
    to->first += more->first;
    to->second += more->second;
    to->lean += more->lean;
}

/* Adds a straight line that starts at *flux_t, and moves that to its end. */
static inline void $_follow($_stretch *to, float *flux_t, float duration, float change_t) {
    const float travel_t = fabsf(change_t), slope = change_t / $_max(duration, $_shortest_line);
    const $_stretch line = {duration, *flux_t + 0.5f * change_t, duration * change_t * change_t * (1.0f / 12.0f),
        sqrtf(fabsf(slope)) * travel_t, fabsf(slope) * travel_t, slope * slope * travel_t, slope * travel_t};
    $_join(to, &line);
    *flux_t += change_t;
}

/* Keeps a share of a stretch's time, and a share of its slopes. */
static inline void $_thin($_stretch *stretch, float share, float of_slopes) {
    stretch->time *= share;
    stretch->scatter *= share;
    stretch->root *= of_slopes;
    stretch->first *= of_slopes;
    stretch->second *= of_slopes;
    stretch->lean *= of_slopes;
}

static inline float $_ln_moment(float moment) { return logf($_max(moment, 0.25f)); }

static inline $_loop $_loop_of(const $_stretch *stretch, float low_t, float high_t) {
    const float peak_t = 0.5f * (high_t - low_t), time = $_max(stretch->time, $_shortest_line);
    const float per_peak = 1.0f / peak_t, per_travel = 0.25f * per_peak, per_slope = time * per_travel;
    const float offset = $_min(fabsf((stretch->mean_t - (low_t + peak_t)) * per_peak), 1.0f);
    const float variance = stretch->scatter * per_peak * per_peak / time;
    const float root = $_ln_moment(stretch->root * per_travel * sqrtf(per_slope));
    const float lean = stretch->lean / $_max(stretch->first, FLT_MIN);
    /* Long pauses are cut, since the ferrite has relaxed by then. */
    const float cut = $_max(root - $_longest_pauses, 0.0f);
    $_loop loop;
    loop.peak_t = peak_t;
    loop.time = time * expf(-2.0f * cut);
    loop.root = root - cut;
    loop.first = $_ln_moment(stretch->first * per_travel * per_slope) - 2.0f * cut;
    loop.second = $_ln_moment(stretch->second * per_travel * per_slope * per_slope) - 4.0f * cut;
    loop.dwell = $_ln_moment(3.0f * $_min(variance + 0.5f * offset * offset, 1.0f));
    loop.asymmetry = lean * lean;
    return loop;
}

static inline float $_change_t(const $_period *period, int index) {
    return period->seconds[index] * (period->slew_t_per_s[index] - period->mean_slew_t_per_s);
}

/* Makes a minor loop of the last stroke and as much of the one before as it undoes, and scores it. */
static inline void $_close(const $_period *period, $_rainflow *flow, int is_early) {
    $_stretch *back = &flow->strokes[flow->last], *out = back - 1, *parent = back - 2, minor = *out;
    const float turn_t = flow->start_t[flow->last], length_t = fabsf(flow->start_t[flow->last - 1] - turn_t);
    const float low_t = $_min(flow->flux_t, turn_t), high_t = $_max(flow->flux_t, turn_t);
    const float swing_t = high_t - low_t, share = swing_t < length_t ? swing_t / length_t : 1.0f;
    $_thin(&minor, share, share);
    $_join(&minor, back);
    if (swing_t > 0.0f && (swing_t > $_negligible[0] * period->swing_t ||
            minor.first > $_negligible[1] * period->slope_integral)) {
        const $_loop loop = $_loop_of(&minor, low_t, high_t);
        /* A small loop's bias is its middle, and that of one of the full swing is the period's mean. */
        const float own_t = high_t + (flow->top_t - period->mean_t) * (1.0f - swing_t / period->swing_t);
        flow->loss_w_per_m3 += $_score(period, &loop, sqrtf(period->dc_flux_t * period->dc_flux_t + own_t * own_t));
    }
    /* To its parent a small loop is a pause. */
    $_thin(&minor, $_max(1.0f - swing_t / period->swing_t, 0.0f), 0.0f);
    $_join(parent, &minor);
    $_thin(out, 1.0f - share, 1.0f - share);
    flow->last -= is_early ? 1 : 2;
    if (!is_early) $_join(parent, out);
}

static inline float $_direction(const $_rainflow *flow) { return flow->last % 2 == 0 ? -1.0f : 1.0f; }

static inline void $_open($_rainflow *flow, int place) {
    const $_stretch empty = {0.0f, 0.0f, 0.0f, 0.0f, 0.0f, 0.0f, 0.0f};
    flow->last = place;
    flow->start_t[place] = flow->flux_t;
    flow->strokes[place] = empty;
}

static inline void $_push(const $_period *period, $_rainflow *flow, float duration, float change_t) {
    if (change_t * $_direction(flow) < 0.0f) {
        if (flow->last + 1 == $_open_strokes) $_close(period, flow, 1);
        else $_open(flow, flow->last + 1);
    }
    while (flow->last >= 2) {
        const float to_close_t = flow->start_t[flow->last - 1] - flow->flux_t;
        float share;
        if (!((change_t - to_close_t) * $_direction(flow) > $_overshoot * period->swing_t)) break;
        share = $_clamp(to_close_t / change_t, 0.0f, 1.0f);
        $_follow(&flow->strokes[flow->last], &flow->flux_t, duration * share, change_t * share);
        $_close(period, flow, 0);
        duration -= duration * share;
        change_t -= change_t * share;
    }
    $_follow(&flow->strokes[flow->last], &flow->flux_t, duration, change_t);
}

/* Splits the period into loops by rainflow counting, from the interval that starts at the top, and scores each. */
static inline float $_score_split(const $_period *period, int index, float top_t) {
    $_rainflow flow;
    $_loop major;
    int left;
    flow.flux_t = flow.loss_w_per_m3 = 0.0f;
    flow.top_t = top_t;
    $_open(&flow, 0);
    for (left = period->count; left > 0; left--, index++) {
        if (index == period->count) index = 0;
        $_push(period, &flow, period->seconds[index] * period->frequency_hz, $_change_t(period, index));
    }
    /* The period ends at its top, so a last fall is rounding. */
    if (flow.last >= 2 && flow.last % 2 == 0) {
        flow.last--;
        $_join(&flow.strokes[flow.last], &flow.strokes[flow.last + 1]);
    }
    while (flow.last >= 2) $_close(period, &flow, 0);
    if (flow.last == 1) $_join(&flow.strokes[0], &flow.strokes[1]);
    major = $_loop_of(&flow.strokes[0], -period->swing_t, 0.0f);
    return flow.loss_w_per_m3 + $_score(period, &major, period->dc_flux_t);
}

static inline float $_loss_w_per_m3(const float *seconds, const float *slew_t_per_s, int count,
        float temperature_c, float bias_a_per_m) {
    $_period period;
    $_stretch all = {0.0f, 0.0f, 0.0f, 0.0f, 0.0f, 0.0f, 0.0f};
    float period_s = 0.0f, net_t = 0.0f, one_way_t = 0.0f, flux_t = 0.0f, travel_t = 0.0f, low_t = 0.0f, high_t = 0.0f;
    float drive, split, loss = 0.0f;
    int i, top = 0;

    if (!seconds || !slew_t_per_s || !$_inside((float)count, 1.0f, $_most_steps)) return NAN;
    if (!$_inside(temperature_c, $_temperature_c[0], $_temperature_c[1])) return NAN;
    if (temperature_c >= $_curie_c || !$_inside(bias_a_per_m, -FLT_MAX, FLT_MAX)) return NAN;
    for (i = 0; i < count; i++) {
        if (!$_inside(seconds[i], 0.0f, 1.0f)) return NAN;
        period_s += seconds[i];
        net_t += seconds[i] * slew_t_per_s[i];
        one_way_t += seconds[i] * fabsf(slew_t_per_s[i]) * 0.5f;
    }
    if (!(period_s > 0.0f && one_way_t <= FLT_MAX)) return NAN;
    if (!(one_way_t > 0.0f)) return 0.0f;
    if (fabsf(net_t / one_way_t) > $_imbalance_limit) return NAN;

    period.seconds = seconds;
    period.slew_t_per_s = slew_t_per_s;
    period.count = count;
    period.frequency_hz = 1.0f / period_s;
    period.mean_slew_t_per_s = net_t / period_s;
    period.temperature_c = temperature_c;
    if (!$_inside(period.frequency_hz, $_frequency_hz[0], $_frequency_hz[1])) return NAN;
    for (i = 0; i < count; i++) {
        const float change_t = $_change_t(&period, i);
        $_follow(&all, &flux_t, seconds[i] * period.frequency_hz, change_t);
        travel_t += fabsf(change_t);
        if (flux_t > high_t) top = i + 1;
        low_t = $_min(low_t, flux_t);
        high_t = $_max(high_t, flux_t);
    }
    period.swing_t = high_t - low_t;
    period.mean_t = all.mean_t;
    period.slope_integral = all.first;
    if (period.swing_t < $_least_swing_t) return 0.0f;

    period.saturation_t = $_max($_at_temperature($_saturation_t, temperature_c), $_least_saturation_t);
    drive = $_mu_0 * $_max($_at_temperature($_permeability, temperature_c), $_least_mu);
    drive = $_min(drive * fabsf(bias_a_per_m) / period.saturation_t, 1e6f);
    period.dc_flux_t = period.saturation_t * drive / sqrtf(1.0f + drive * drive);
    if (!(period.dc_flux_t + $_max(high_t - all.mean_t, all.mean_t - low_t) <= period.saturation_t)) return NAN;
    /* The slopes may be as steep as those of a triangle at some multiple of the highest frequency. */
    if (!(all.first / (2.0f * period.swing_t * travel_t) <=
            $_steepest * $_frequency_hz[1] / period.frequency_hz)) return NAN;

    /* With little travel in minor loops the period is scored whole, with more it is split, and between it is both. */
    split = (travel_t / (2.0f * period.swing_t) - 1.0f - $_split_travel[0]) / ($_split_travel[1] - $_split_travel[0]);
    split = $_clamp(split, 0.0f, 1.0f);
    if (split < 1.0f) {
        const $_loop whole = $_loop_of(&all, low_t, high_t);
        loss += (1.0f - split) * $_score(&period, &whole, period.dc_flux_t);
    }
    if (split > 0.0f) loss += split * $_score_split(&period, top, high_t);
    return loss <= FLT_MAX ? loss : NAN;
}
