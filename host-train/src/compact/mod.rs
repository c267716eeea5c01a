//! Fitting the compact model: its law without bias, the trend beyond the rows, the bias, and the bands.

pub(crate) mod bias;
pub(crate) mod datasheet;
pub(crate) mod doubt;
pub(crate) mod law;
pub(crate) mod marquardt;
pub(crate) mod measured;
pub(crate) mod prior;
pub(crate) mod rules;
pub(crate) mod sites;
pub(crate) mod steady;
pub(crate) mod sum;
pub(crate) mod teacher;
pub(crate) mod trend;
