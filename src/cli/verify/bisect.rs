//! Finds the members of a set that make a test fail.

use crate::error::Result;

/// The members that must go for `test` to pass, each with what the test said of it. It is known to pass on none of
/// them and to fail on all. `kinds` has one entry for each member, sorted: those of a kind often need one another,
/// so they are parted last.
pub fn culprits<K: PartialEq, F>(
    kinds: &[K],
    mut test: impl FnMut(&[usize]) -> Result<Option<F>>,
    failure_of_all: F,
) -> Result<Vec<(usize, F)>> {
    let (mut kept, mut rejected) = (Vec::new(), Vec::new());
    let mut pending = vec![(0..kinds.len(), Some(failure_of_all))];
    while let Some((part, known)) = pending.pop() {
        let trial: Vec<usize> = kept.iter().copied().chain(part.clone()).collect();
        match known.map_or_else(|| test(&trial), |failure| Ok(Some(failure)))? {
            None => kept = trial,
            Some(failure) if part.len() <= 1 => rejected.extend(part.map(|member| (member, kept.len())).zip([failure])),
            Some(_) => {
                let middle = part.start.midpoint(part.end);
                let borders = (part.start + 1..part.end).filter(|&at| kinds[at - 1] != kinds[at]);
                let cut = borders.min_by_key(|at| at.abs_diff(middle)).unwrap_or(middle);
                pending.extend([(cut..part.end, None), (part.start..cut, None)]);
            }
        }
    }
    // One may have failed only for want of a member that was kept after it.
    let mut culprits = Vec::new();
    for ((member, kept_then), failure) in rejected {
        let trial = [&kept[..], &[member]].concat();
        match if kept.len() == kept_then { Some(failure) } else { test(&trial)? } {
            Some(failure) => culprits.push((member, failure)),
            None => kept = trial,
        }
    }
    Ok(culprits)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The culprits, and how many tests it took.
    fn search(kinds: &[u8], fails: impl Fn(&[usize]) -> bool) -> (Vec<usize>, usize) {
        let mut tests = 0;
        let test = |members: &[usize]| {
            tests += 1;
            Ok(fails(members).then_some(()))
        };
        let found = culprits(kinds, test, ()).unwrap();
        (found.into_iter().map(|(member, ())| member).collect(), tests)
    }

    #[test]
    fn a_few_among_many_take_few_tests() {
        let (found, tests) = search(&[0; 1024], |members| members.contains(&3) || members.contains(&900));
        assert_eq!(found, [3, 900]);
        assert!(tests <= 42, "{tests}");
    }

    #[test]
    fn of_two_that_clash_one_stays() {
        assert_eq!(search(&[0; 8], |members| members.contains(&1) && members.contains(&6)).0, [6]);
    }

    #[test]
    fn members_that_need_others_stay() {
        let has = |members: &[usize], member| members.contains(&member);
        assert_eq!(search(&[0, 0, 0, 1], |members| has(members, 0) != has(members, 2) || has(members, 3)).0, [3]);
        assert_eq!(search(&[0; 4], |members| has(members, 0) && !has(members, 3) || has(members, 1)).0, [1]);
    }
}
