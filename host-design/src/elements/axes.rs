//! The principal axes of a vector that moves.

/// Jacobi's method converges quadratically, so a few sweeps of a 3 × 3 matrix reach the precision of `f64`.
const SWEEPS: usize = 5;

/// Unit vectors along which a covariance matrix has no cross terms, in falling order of variance.
pub(super) fn principal(mut covariance: [[f64; 3]; 3]) -> [[f64; 3]; 3] {
    let mut axes = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
    for (a, b) in [(0, 1), (0, 2), (1, 2)].into_iter().cycle().take(3 * SWEEPS) {
        if covariance[a][b].abs() <= 1e-12 * (covariance[a][a] + covariance[b][b]) {
            continue;
        }
        let (sin, cos) = libm::sincos(0.5 * libm::atan(2.0 * covariance[a][b] / (covariance[a][a] - covariance[b][b])));
        let turn = |first: f64, second: f64| (cos * first + sin * second, cos * second - sin * first);
        for matrix in [&mut covariance, &mut axes] {
            (0..3)
                .for_each(|column| (matrix[a][column], matrix[b][column]) = turn(matrix[a][column], matrix[b][column]));
        }
        covariance.iter_mut().for_each(|row| (row[a], row[b]) = turn(row[a], row[b]));
    }
    let mut order = [0, 1, 2];
    order.sort_by(|&a, &b| covariance[b][b].total_cmp(&covariance[a][a]));
    order.map(|index| axes[index])
}
