//! How often values occur in a list.

use std::ops::RangeInclusive;

use foldhash::HashMap;

use super::ColumnStarts;
use crate::format::expr::Expr;
use crate::format::layout::InputBuilder;
use crate::format::model::FieldId;

/// Each value in one range occurs a number of times in another.
#[derive(Clone, Debug)]
pub(in crate::format) struct Occurrences {
    pub values: [Expr; 2],
    pub times: [Expr; 2],
}

/// How often each value occurs, and how often it may.
struct ValueCounts {
    counts: HashMap<i64, i64>,
    rules: Vec<(RangeInclusive<i64>, (i64, i64))>,
}

impl ValueCounts {
    fn count(&self, value: i64) -> i64 {
        self.counts.get(&value).copied().unwrap_or(0)
    }

    /// The fewest and the most times that `value` may occur.
    fn limits(&self, value: i64) -> (i64, i64) {
        let times = self.rules.iter().filter(|(values, _)| values.contains(&value)).map(|(_, times)| times);
        times.fold((0, i64::MAX), |(least, most), times| (least.max(times.0), most.min(times.1)))
    }

    fn required(&self) -> impl Iterator<Item = i64> + use<> {
        let ranges = self.rules.iter().filter(|(_, (least, _))| *least > 0).map(|(values, _)| values.clone());
        Vec::from_iter(ranges).into_iter().flatten()
    }

    fn is_lacking(&self, value: i64) -> bool {
        self.count(value) < self.limits(value).0
    }

    fn is_excess(&self, value: i64) -> bool {
        self.count(value) > self.limits(value).1
    }

    fn replace(&mut self, value: &mut i64, new: i64) {
        *self.counts.entry(*value).or_default() -= 1;
        *self.counts.entry(new).or_default() += 1;
        *value = new;
    }
}

impl InputBuilder<'_> {
    fn value_counts(&self, values: &[i64], tallies: &[Occurrences]) -> Option<ValueCounts> {
        let rule = |tally: &Occurrences| {
            Some((self.bounds(&tally.values).map(|(low, high)| low..=high)?, self.bounds(&tally.times)?))
        };
        let mut counted =
            ValueCounts { counts: HashMap::default(), rules: tallies.iter().map(rule).collect::<Option<_>>()? };
        values.iter().for_each(|&value| *counted.counts.entry(value).or_default() += 1);
        Some(counted)
    }

    pub(super) fn count_fault(&self, id: FieldId, tallies: &[Occurrences], starts: &ColumnStarts) -> Option<String> {
        let values = self.values(id, starts);
        let Some(counted) = self.value_counts(values, tallies) else {
            return Some("has a bound on its counts that cannot be computed".to_owned());
        };
        let lacking = counted.required().find(|&value| counted.is_lacking(value));
        let excess = || {
            counted
                .counts
                .keys()
                .copied()
                .chain(counted.rules.iter().filter(|(values, _)| !values.is_empty()).map(|(values, _)| *values.start()))
                .filter(|&value| counted.is_excess(value))
                .min()
        };
        let value = lacking.or_else(excess)?;
        let (wanted, times) = match counted.limits(value) {
            (least, most) if least == most => ("exactly", least),
            (least, _) if lacking.is_some() => ("at least", least),
            (_, most) => ("at most", most),
        };
        let times = if times == 1 { "once".to_owned() } else { format!("{times} times") };
        Some(format!(
            "must contain {} {wanted} {times}, not {} times",
            self.format.fields[id].spell(value),
            counted.count(value)
        ))
    }

    pub(super) fn mend_counts(
        &mut self,
        values: &mut [i64],
        tallies: &[Occurrences],
        (low, high): (i64, i64),
    ) -> Option<()> {
        let mut counted = self.value_counts(values, tallies)?;
        let places = self.mending.as_mut()?.places(values.len());
        // Values that occur too often give up their places first, and then those that can be spared.
        let mut donors =
            [true, false].into_iter().flat_map(|only_excess| places.iter().map(move |&at| (at, only_excess)));
        for wanted in counted.required() {
            while counted.is_lacking(wanted) {
                let (at, _) = donors.find(|&(at, only_excess)| {
                    let (least, most) = counted.limits(values[at]);
                    counted.count(values[at]) > if only_excess { most.max(least) } else { least }
                })?;
                counted.replace(&mut values[at], Some(wanted).filter(|wanted| (low..=high).contains(wanted))?);
            }
        }
        let mut others = (low..=high).take(values.len() + 256).peekable();
        for at in places {
            if counted.is_excess(values[at]) {
                while others.next_if(|&other| counted.count(other) >= counted.limits(other).1).is_some() {}
                counted.replace(&mut values[at], *others.peek()?);
            }
        }
        Some(())
    }
}
