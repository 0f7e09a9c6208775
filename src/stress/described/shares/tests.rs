use super::spending::*;
use super::*;
use crate::engine::Record;
use crate::judge::Test;
use crate::model::InputKind::*;
use crate::run::Usage;
use crate::stress::described::varied::VARIED_TURNS;

fn is_endless(kind: InputKind) -> bool {
    !matches!(kind, Corner | LargeCorner | Threshold)
}

#[test]
fn slow_programs_get_some_short_inputs_before_a_large_one() {
    for (runs, may_be_large) in [(4, false), (8, true)] {
        let mut spending = Spending { runs, run_time: Duration::from_secs(5) * runs as u32, ..Spending::default() };
        for kind in [Tiny, Small, Wide, Medium] {
            *spending.of_kind(kind).unwrap() =
                KindCost { turns: runs / 4, settled: runs / 4, spent: spending.run_time / 4, ..KindCost::default() };
        }
        spending.of_kind(Varied).unwrap().turns = VARIED_TURNS;
        assert_eq!(is_large(TimeShares { spending: spending.into() }.take_turns(1, 2, is_endless).0), may_be_large);
    }
}

#[test]
fn half_of_the_threads_stay_on_cheap_inputs_while_costly_ones_are_under_way() {
    for threads in [2, 3, 8] {
        let mut spending = Spending { runs: 1000, run_time: Duration::from_secs(60), ..Spending::default() };
        for kind in [Tiny, Small] {
            *spending.of_kind(kind).unwrap() =
                KindCost { turns: 30_000, settled: 30_000, spent: Duration::from_secs(30), ..KindCost::default() };
        }
        let shares = TimeShares { spending: spending.into() };
        let kinds = Vec::from_iter((0..threads).map(|_| shares.take_turns(1, threads, is_endless).0));
        let costly = kinds.iter().filter(|kind| !matches!(kind, Tiny | Small)).count();
        assert_eq!(costly, threads / 2, "{kinds:?}");
        shares.forget_pending();
        assert!(!matches!(shares.take_turns(1, threads, is_endless).0, Tiny | Small));
    }
}

#[test]
fn an_input_that_was_drawn_but_not_run_comes_again() {
    let shares = TimeShares { spending: Spending::default().into() };
    for _ in 0..2 {
        assert_eq!(shares.take_turns(1, 2, is_endless), (Tiny, 0..1));
        assert_eq!(shares.turn_in_place_of(Tiny, 7), None);
        shares.forget_pending();
    }
}

fn has_done(spending: &mut Spending, kind: InputKind, count: u64, spent: Duration) {
    *spending.of_kind(kind).unwrap() = KindCost { turns: count, settled: count, spent, ..KindCost::default() };
}

#[test]
fn tiny_inputs_go_on_beside_a_large_one_whatever_the_first_of_them_cost() {
    let mut spending = Spending { runs: 1000, ..Spending::default() };
    has_done(&mut spending, Tiny, 2, Duration::from_millis(100));
    for kind in [Small, Wide, Medium] {
        has_done(&mut spending, kind, 1000, Duration::from_secs(1));
    }
    spending.of_kind(Large).unwrap().pending = 1;
    assert_eq!(TimeShares { spending: spending.into() }.take_turns(1, 2, is_endless).0, Tiny);
}

#[test]
fn short_inputs_of_some_cost_go_on_beside_a_large_one() {
    let mut spending = Spending { runs: 1000, ..Spending::default() };
    for kind in [Tiny, Small, Medium] {
        has_done(&mut spending, kind, 1000, Duration::from_secs(1));
    }
    has_done(&mut spending, Wide, 3, Duration::from_millis(300));
    spending.of_kind(Large).unwrap().pending = 1;
    assert_eq!(TimeShares { spending: spending.into() }.take_turns(1, 2, is_endless).0, Wide);
}

#[test]
fn only_slow_programs_begin_with_the_varied_ones() {
    for (time, varied) in [(SLOW_RUN / 2, 0), (SLOW_RUN, VARIED_TURNS)] {
        let mut spending = Spending { runs: 1, run_time: time, ..Spending::default() };
        has_done(&mut spending, Tiny, 1, time);
        let shares = TimeShares { spending: spending.into() };
        let kinds = Vec::from_iter((0..20).map(|_| shares.take_turns(1, 64, is_endless).0));
        assert_eq!(kinds.iter().take_while(|&&kind| kind == Varied).count() as u64, varied);
        assert!(!kinds[varied as usize..].contains(&Varied));
    }
}

#[test]
fn after_plenty_of_short_inputs_the_first_large_ones_get_more_time_and_all_threads() {
    for (each, large) in [(PLENTY_OF_ONE_KIND - 1, 0), (PLENTY_OF_RUNS, 2)] {
        let mut spending = Spending { runs: each * 4, ..Spending::default() };
        for kind in [Tiny, Small, Wide, Medium] {
            has_done(&mut spending, kind, each, Duration::from_secs(1));
        }
        has_done(&mut spending, Large, 5, Duration::from_millis(2200));
        has_done(&mut spending, Worst, 5, Duration::from_millis(2200));
        let shares = TimeShares { spending: spending.into() };
        assert_eq!((0..2).filter(|_| is_large(shares.take_turns(1, 2, is_endless).0)).count(), large);
    }
}

#[test]
fn the_climb_waits_for_the_first_attacks() {
    let mut spending = Spending { runs: 1000, ..Spending::default() };
    spending.heaviest.slowest = Some(Record { position: 0, test: Test::default(), usage: Usage::default() });
    for (attacks, has_begun) in [(1, false), (ATTACKS_BEFORE_CLIMB, true)] {
        has_done(&mut spending, Worst, attacks, Duration::from_secs(1));
        assert_eq!(spending.has_begun(place_of(Climb).unwrap()), has_begun);
    }
}

#[test]
fn one_slow_input_keeps_its_kind_from_taking_a_second_thread() {
    for (longest, next) in [(SLOW_RUN / 2, Corner), (SLOW_RUN * 2, Tiny)] {
        let mut spending = Spending { runs: 100, ..Spending::default() };
        has_done(&mut spending, Tiny, 100, Duration::from_secs(1));
        let spent = Duration::from_secs(1);
        *spending.of_kind(Corner).unwrap() = KindCost { turns: 21, settled: 20, pending: 1, spent, longest };
        let shares = TimeShares { spending: spending.into() };
        assert_eq!(shares.take_turns(1, 2, |kind| matches!(kind, Tiny | Corner)).0, next);
    }
}
