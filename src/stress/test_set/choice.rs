//! Chooses the cases of one group, or of a problem without groups.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::candidates::{Candidates, Until};
use super::names;
use super::spanning::SpanningInputs;
use crate::model::results::Survival;
use crate::model::{Progress, Stage};
use crate::stress::GeneratedInputs;
use crate::stress::kills::{KillSearch, Target};

/// Where the cases that kill are too many, so many more are drawn, of which one may do for several.
const SPARES: usize = 40;

/// The candidates that a target is known to fail on, or why there is none.
type Killers = Result<BTreeSet<usize>, Survival>;

pub struct Chooser<'a> {
    pub search: &'a KillSearch<'a>,
    pub inputs: &'a GeneratedInputs<'a>,
    pub targets: &'a [&'a Target<'a>],
    pub count: usize,
}

pub struct Choice {
    /// Candidates, the shortest first.
    pub cases: Vec<usize>,
    /// For each target, why it would pass them all, if it does.
    pub survivals: Vec<Survival>,
}

impl Chooser<'_> {
    /// `drawn` came from `spanning`. Its later cases give way to those that kill.
    pub fn choose(
        &self,
        drawn: &[usize],
        spanning: &mut SpanningInputs,
        candidates: &mut Candidates,
    ) -> Result<Choice> {
        let mut killers = self.find_killers(drawn, candidates)?;
        let mut cases = cover(&killers);
        if cases.len() > self.count.div_ceil(2) {
            let found = cases.iter().filter(|number| !drawn.contains(number));
            let mut tried: Vec<_> = drawn.iter().chain(found).copied().collect();
            if cases.len() > self.count {
                tried.extend(spanning.draw(SPARES, candidates)?);
            }
            self.add_further_killers(&mut killers, &tried, candidates)?;
            cases = cover(&killers);
        }
        let needed = cases.len();
        cases.extend(Vec::from_iter(drawn.iter().filter(|number| !cases.contains(number))));
        cases.truncate(self.count);
        cases.sort_by_key(|&number| (candidates.get(number).input_bytes, number));

        let survival = |killers: Killers| match killers {
            Ok(killers) if cases.iter().any(|case| killers.contains(case)) => Survival::DoesNotRepeat,
            Ok(_) => Survival::NoRoom { needed },
            Err(survival) => survival,
        };
        Ok(Choice { survivals: killers.into_iter().map(survival).collect(), cases })
    }

    /// One for each target: among those `drawn`, or else by a search.
    fn find_killers(&self, drawn: &[usize], candidates: &mut Candidates) -> Result<Vec<Killers>> {
        (self.search.listener)(Progress::Began(Stage::Choosing));
        let programs: Vec<_> = self.targets.iter().map(|target| &target.patient).collect();
        let failures = candidates.try_on(drawn, &programs, Until::FirstFailure, self.search.jobs)?;
        let mut killers: Vec<Killers> =
            failures.iter().map(|own| Ok(own.keys().map(|&place| drawn[place]).collect())).collect();

        let open: Vec<_> = (0..self.targets.len()).filter(|&target| failures[target].is_empty()).collect();
        let found = self.search.run(self.inputs, &Vec::from_iter(open.iter().map(|&target| self.targets[target])))?;
        (self.search.listener)(Progress::Began(Stage::Choosing));
        for (target, found) in open.into_iter().zip(found) {
            killers[target] = match found {
                Ok(test) => Ok([candidates.add(test, names::of_kill(&self.targets[target].source.path))?].into()),
                Err(survival) => Err(survival),
            };
        }
        Ok(killers)
    }

    fn add_further_killers(&self, killers: &mut [Killers], tried: &[usize], candidates: &Candidates) -> Result<()> {
        let caught = killers
            .iter_mut()
            .zip(self.targets)
            .filter_map(|(own, target)| Some((own.as_mut().ok()?, &target.patient)));
        let (killers, programs): (Vec<_>, Vec<_>) = caught.unzip();
        let failures = candidates.try_on(tried, &programs, Until::FirstTimeout, self.search.jobs)?;
        for (killers, failures) in killers.into_iter().zip(failures) {
            killers.extend(failures.keys().map(|&place| tried[place]));
        }
        Ok(())
    }
}

/// Few candidates that kill all that can be killed. Each in turn kills the most of those left.
fn cover(killers: &[Killers]) -> Vec<usize> {
    let (mut left, mut chosen): (Vec<_>, _) = (killers.iter().flatten().collect(), Vec::new());
    loop {
        let mut kills = BTreeMap::<usize, usize>::new();
        for &candidate in left.iter().copied().flatten() {
            *kills.entry(candidate).or_default() += 1;
        }
        let Some((best, _)) = kills.into_iter().min_by_key(|&(_, kills)| Reverse(kills)) else { return chosen };
        left.retain(|killers| !killers.contains(&best));
        chosen.push(best);
    }
}
