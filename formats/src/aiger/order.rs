//! Putting things after those that they depend on, without recursion.

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mark {
    New,
    OnPath,
    Placed,
}

/// The numbers below `count`, each after those that it `needs`, and otherwise in ascending order.
///
/// # Errors
///
/// The least number on some cycle.
pub fn sorted(
    count: usize,
    needs: impl Fn(usize) -> [Option<usize>; 2],
) -> Result<Vec<usize>, usize> {
    let mut marks: Vec<Mark> = vec![Mark::New; count];
    let mut order: Vec<usize> = Vec::with_capacity(count);
    let mut path: Vec<usize> = Vec::new();
    for root in 0..count {
        if marks[root] == Mark::New {
            path.push(root);
        }
        while let Some(&last) = path.last() {
            marks[last] = Mark::OnPath;
            match needs(last).into_iter().flatten().find(|&other| marks[other] != Mark::Placed) {
                Some(other) if marks[other] == Mark::OnPath => {
                    let cycle = path.into_iter().skip_while(|&earlier| earlier != other);
                    return Err(cycle.fold(other, usize::min));
                }
                Some(other) => path.push(other),
                None => {
                    marks[last] = Mark::Placed;
                    order.push(last);
                    path.pop();
                }
            }
        }
    }
    Ok(order)
}
