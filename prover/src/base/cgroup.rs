//! The memory that a process's control group allows, which is how containers and services are limited.
//!
//! A group is a folder in a hierarchy, and is held to the limit of each folder above it too. A
//! system may have the first version of the hierarchies, the second, or both.

use std::path::{Path, PathBuf};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Version {
    First,
    Second,
}

/// Where a hierarchy can be seen.
struct Mount {
    version: Version,
    /// The group that the folder shows. A container often sees only its own.
    top: PathBuf,
    folder: PathBuf,
}

/// The lowest limit on this process, by the files `proc` and `sys` under `root`.
pub fn memory_limit(root: &Path) -> Option<u64> {
    let groups: String = read(&root.join("proc/self/cgroup"));
    let mut mounts: Vec<Mount> =
        read(&root.join("proc/self/mountinfo")).lines().filter_map(mount).collect();
    for (version, folder) in
        [(Version::First, "/sys/fs/cgroup/memory"), (Version::Second, "/sys/fs/cgroup")]
    {
        if !mounts.iter().any(|mount| mount.folder == Path::new(folder)) {
            mounts.push(Mount { version, top: "/".into(), folder: folder.into() });
        }
    }

    let mut limits: Vec<u64> = Vec::new();
    for Mount { version, top, folder } in mounts {
        let Some(group) = groups.lines().find_map(|line| group(line, version)) else { continue };
        let Ok(below_top) = group.strip_prefix(&top) else { continue };
        let folder: PathBuf = root.join(folder.strip_prefix("/").unwrap_or(&folder));
        for ancestor in below_top.ancestors() {
            limits.extend(limit_in(&folder.join(ancestor), version));
        }
    }
    limits.into_iter().min()
}

/// A file that is missing states no limit.
fn read(path: &Path) -> String {
    String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()).into_owned()
}

fn names_memory(list: &str) -> bool {
    list.split(',').any(|name| name == "memory")
}

/// The group in a line such as `4:memory:/jobs/a` or `0::/jobs/a`, if it limits memory in `version`.
fn group(line: &str, version: Version) -> Option<&Path> {
    let (controllers, path) = line.split_once(':')?.1.split_once(':')?;
    let applies = match version {
        Version::First => names_memory(controllers),
        Version::Second => controllers.is_empty(),
    };
    applies.then(|| Path::new(path))
}

/// The hierarchy in a line of `mountinfo`, if it can limit memory.
fn mount(line: &str) -> Option<Mount> {
    let (place, system) = line.split_once(" - ")?;
    let version = match system.split(' ').collect::<Vec<&str>>()[..] {
        ["cgroup", _, options] if names_memory(options) => Version::First,
        ["cgroup2", ..] => Version::Second,
        _ => return None,
    };
    let unescaped = |path: &str| path.replace(r"\040", " ").replace(r"\134", r"\").into();
    let mut paths = place.split(' ').skip(3).map(unescaped);
    Some(Mount { version, top: paths.next()?, folder: paths.next()? })
}

fn limit_in(folder: &Path, version: Version) -> Option<u64> {
    // The word `max` means no limit, and is no number.
    let number_in = |name: &str| read(&folder.join(name)).trim().parse::<u64>().ok();
    match version {
        Version::Second => number_in("memory.max"),
        Version::First => {
            // This line also covers the groups above those that a container can see.
            let statistics: String = read(&folder.join("memory.stat"));
            let inherited = statistics
                .lines()
                .find_map(|line| line.strip_prefix("hierarchical_memory_limit ")?.parse().ok());
            number_in("memory.limit_in_bytes").into_iter().chain(inherited).min()
        }
    }
}

#[cfg(test)]
mod tests {
    const FIRST: &str = "36 25 0:31 / /sys/fs/cgroup/memory rw shared:1 - cgroup cgroup rw,memory";
    const SECOND: &str = "30 25 0:26 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw,nsdelegate";

    /// The limit on a system with these groups and mounts, and these files in `/sys/fs/cgroup`.
    fn limit(groups: &str, mounts: &str, files: &[(&str, &str)]) -> Option<u64> {
        let root = tempfile::tempdir().unwrap();
        let write = |name: &str, text: &str| {
            let path = root.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, format!("{text}\n")).unwrap();
        };
        write("proc/self/cgroup", groups);
        write("proc/self/mountinfo", mounts);
        for (name, text) in files {
            write(&format!("sys/fs/cgroup/{name}"), text);
        }
        super::memory_limit(root.path())
    }

    #[test]
    fn the_lowest_limit_above_a_group_binds_it() {
        let files = [
            ("a/memory.max", "700"),
            ("a/b/memory.max", "900"),
            ("a/b/c/memory.max", "max"),
            ("other/memory.max", "5"),
        ];
        assert_eq!(limit("0::/a/b/c", SECOND, &files), Some(700));
        assert_eq!(limit("0::/a/b/c", "", &files), Some(700));
        assert_eq!(limit("0::/", SECOND, &files), None);

        let files = [
            ("memory/memory.limit_in_bytes", "9223372036854771712"),
            ("memory/a/memory.limit_in_bytes", "600"),
            ("memory/a/b/memory.limit_in_bytes", "800"),
            ("memory/other/memory.limit_in_bytes", "5"),
        ];
        assert_eq!(limit("5:cpu:/other\n4:memory:/a/b\n0::/", FIRST, &files), Some(600));
    }

    #[test]
    fn a_container_sees_its_own_group_at_the_top() {
        assert_eq!(limit("0::/", SECOND, &[("memory.max", "300")]), Some(300));

        let mount = FIRST.replace(" / ", r" /my\040pods/x ");
        let files = [
            ("memory/memory.limit_in_bytes", "500"),
            ("memory/job/memory.limit_in_bytes", "400"),
            ("memory/memory.stat", "cache 1\nhierarchical_memory_limit 450"),
        ];
        assert_eq!(limit("4:cpu,memory:/my pods/x/job", &mount, &files), Some(400));
        assert_eq!(limit("4:memory:/my pods/x", &mount, &files), Some(450));
    }

    #[test]
    fn a_hierarchy_is_found_wherever_it_is_mounted() {
        let mount = SECOND.replace("/sys/fs/cgroup", "/sys/fs/cgroup/unified");
        assert_eq!(limit("0::/a", &mount, &[("unified/a/memory.max", "200")]), Some(200));
        assert_eq!(limit("nonsense", "nonsense - cgroup", &[("memory.max", "1")]), None);
    }
}
