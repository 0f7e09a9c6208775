//! The tests that stood out among those that passed.

use super::JudgedTest;
use crate::judge::Test;
use crate::run::Usage;

#[derive(Clone, Debug)]
pub struct Record {
    pub position: u64,
    pub test: Test,
    pub usage: Usage,
}

#[derive(Default)]
pub struct Records {
    pub slowest: Option<Record>,
    pub most_memory: Option<Record>,
    /// By the input's size.
    pub longest: Option<Record>,
}

impl Records {
    pub fn consider(&mut self, JudgedTest { position, test, judgement }: &JudgedTest) {
        let usage = judgement.outcome.usage;
        let keep_if = |slot: &mut Option<Record>, beats: &dyn Fn(&Record) -> bool| {
            if slot.as_ref().is_none_or(beats) {
                *slot = Some(Record { position: *position, test: test.clone(), usage });
            }
        };
        keep_if(&mut self.slowest, &|held| usage.cpu > held.usage.cpu);
        keep_if(&mut self.most_memory, &|held| usage.memory > held.usage.memory);
        keep_if(&mut self.longest, &|held| test.input.len() > held.test.input.len());
    }

    /// Each record holder once.
    pub fn into_holders(self) -> Vec<Record> {
        let mut holders: Vec<_> = [self.slowest, self.most_memory, self.longest].into_iter().flatten().collect();
        holders.sort_by_key(|record| record.position);
        holders.dedup_by_key(|record| record.position);
        holders
    }
}
