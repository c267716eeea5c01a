use crate::assert_close;
use cahr_core::range::Interval;
use cahr_design::{Cooling, Error, Result};

const VALID_C: Interval = Interval::new(20.0, 95.0);

/// At 10 K/W.
fn steady(ambient_c: f64, loss_w: impl Fn(f64) -> f64) -> Result<f64> {
    let cooling = Cooling { ambient_c, resistance_k_per_w: 10.0, is_estimated: false, other_loss_w: 0.0 };
    let checked = |at_c: f32| {
        assert!(VALID_C.contains(at_c), "{at_c}");
        Ok(loss_w(at_c.into()))
    };
    cooling.steady_temperature_c(VALID_C, checked).map(f64::from)
}

#[test]
fn a_loss_that_falls_steeply_settles() {
    // Plain iteration would swing ever wider here.
    assert_close(steady(25.0, |at_c| 0.3 * (100.0 - at_c)).unwrap(), 81.25);
}

#[test]
fn the_lower_of_two_balances_is_found() {
    let loss_w = |at_c: f64| (at_c - 30.0 + 0.02 * (at_c - 50.0) * (at_c - 80.0)) / 10.0;
    assert_close(steady(30.0, loss_w).unwrap(), 50.0);
}

#[test]
fn a_cold_ambient_may_warm_into_the_range() {
    assert_close(steady(-20.0, |_| 6.0).unwrap(), 40.0);
}

#[test]
fn no_balance_gives_no_number() {
    assert!(matches!(steady(40.0, |at_c| 0.2 * at_c), Err(Error::Runaway { gain, .. }) if (gain - 2.0).abs() < 1e-6));
    assert!(matches!(steady(40.0, |_| 8.0), Err(Error::LeavesRange(found)) if found.value == 120.0));
    assert!(matches!(steady(0.0, |_| 1.0), Err(Error::LeavesRange(found)) if found.value == 10.0));
}
