//! Response curves: straight lines between points, and level beyond the ends.

use std::sync::Arc;

use crate::{Amount, Code, code::Op};

/// At least one point, from left to right.
#[derive(Debug, PartialEq)]
pub(crate) struct Curve(Box<[[Amount; 2]]>);

impl Code {
    /// The code of its number put through a curve, unless the points are none or out of order, or
    /// lie beyond a million.
    pub fn through(&self, points: &[[Amount; 2]]) -> Option<Self> {
        let is_modest = |part: &Amount| part.millionths().abs() <= 1_000_000_000_000;
        let is_sound = !points.is_empty()
            && points.is_sorted_by(|a, b| a[0] < b[0])
            && points.iter().flatten().all(is_modest);
        let curve = is_sound.then(|| Op::Curve(Arc::new(Curve(points.into()))))?;
        Some(Self { ops: self.ops.iter().cloned().chain([curve]).collect() })
    }
}

impl Curve {
    #[inline]
    pub fn at(&self, x: Amount) -> Amount {
        let next = self.0.iter().position(|point| point[0] > x).unwrap_or(self.0.len());
        let from = self.0[next.saturating_sub(1)];
        let Some(to) = self.0.get(next).filter(|_| next > 0) else { return from[1] };
        let [along, run, rise] =
            [x - from[0], to[0] - from[0], to[1] - from[1]].map(Amount::millionths);
        let climbed = match along.checked_mul(rise) {
            Some(product) => product / run,
            None => (i128::from(along) * i128::from(rise) / i128::from(run)) as i64,
        };
        from[1] + Amount::from_millionths(climbed)
    }

    /// The least and greatest that it is over a range.
    #[inline]
    pub fn over(&self, [least, most]: [Amount; 2]) -> [Amount; 2] {
        let within = self.0.iter().filter(|point| least < point[0] && point[0] < most);
        let heights = within.map(|point| point[1]).chain([self.at(most)]);
        heights.fold([self.at(least); 2], |[low, high], y| [low.min(y), high.max(y)])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_straight_between_points_level_beyond_and_bounded_over_a_range() {
        let curve =
            Curve([[0, 10], [10, 900_000], [1_000_000, 0]].map(|p| p.map(Amount::from)).into());
        let heights = [-5, 0, 5, 10, 500_005, 2_000_000].map(|x| curve.at(x.into()));
        assert_eq!(heights, [10, 10, 450_005, 900_000, 450_000, 0].map(Amount::from));
        assert_eq!(
            curve.over([5, 500_005].map(Amount::from)),
            [450_000, 900_000].map(Amount::from)
        );
    }
}
