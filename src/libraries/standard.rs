//! The names and headers of the standard library and of Thrust, from `data/includes.toml` and `data/c-library.txt`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

#[derive(Deserialize)]
struct Data {
    other_headers: String,
    everywhere: String,
    objects: String,
    device_implicit: String,
    since: BTreeMap<String, String>,
    header: Vec<Header>,
}

#[derive(Deserialize)]
struct Header {
    name: String,
    c_name: Option<String>,
    #[serde(default)]
    also: Vec<String>,
    names: String,
}

static DATA: LazyLock<Data> =
    LazyLock::new(|| toml::from_str(include_str!("../../data/includes.toml")).expect("the table is valid"));

/// Where a library declares a name.
pub struct Declared {
    /// The header to add.
    pub header: &'static str,
    /// The one to add in a file that C reads.
    pub c_header: Option<&'static str>,
    /// Every header that declares it.
    pub providers: Vec<&'static str>,
    /// Any standard header does as well.
    pub everywhere: bool,
    /// A global function, whose name is often given to variables too.
    pub is_c_function: bool,
}

struct Table {
    names: FxHashMap<&'static [u8], Declared>,
    last_parts: FxHashSet<&'static [u8]>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut names: FxHashMap<&[u8], Declared> = FxHashMap::default();
    let mut last_parts = FxHashSet::default();
    for table in &DATA.header {
        for name in table.names.split_whitespace() {
            let declared = names.entry(name.as_bytes()).or_insert_with(|| Declared {
                header: &table.name,
                c_header: table.c_name.as_deref(),
                providers: Vec::new(),
                everywhere: lists(&DATA.everywhere, name.as_bytes()),
                is_c_function: !name.contains("::")
                    && name.starts_with(|first: char| first.is_ascii_lowercase())
                    && !name.ends_with("_t")
                    && !lists(&DATA.objects, name.as_bytes()),
            });
            declared.providers.extend(std::iter::once(&table.name).chain(&table.also).map(String::as_str));
            last_parts.extend(name.rsplit("::").next().map(str::as_bytes));
        }
    }
    Table { names, last_parts }
});

static STANDARD_HEADERS: LazyLock<FxHashSet<&'static [u8]>> = LazyLock::new(|| {
    let tabled = DATA.header.iter().flat_map(|table| [&table.name].into_iter().chain(&table.also).chain(&table.c_name));
    // The libraries beside the standard one keep their headers in a folder.
    (tabled.map(String::as_str).filter(|name| !name.contains('/')))
        .chain(c_library().map(|(header, _)| header))
        .chain(DATA.other_headers.split_whitespace())
        .map(str::as_bytes)
        .collect()
});

pub fn lists(list: &str, name: &[u8]) -> bool {
    list.split_ascii_whitespace().any(|listed| listed.as_bytes() == name)
}

/// Whether `<name>` is a header of C, C++ or POSIX.
pub fn is_standard_header(name: &[u8]) -> bool {
    STANDARD_HEADERS.contains(name)
}

/// The year of the standard that brought a header, if C++98 lacks it.
pub fn header_year(name: &[u8]) -> Option<u32> {
    DATA.since.iter().find(|(_, headers)| lists(headers, name))?.0.parse().ok()
}

/// `name` is fully qualified, without a leading `::`.
pub fn find(name: &[u8]) -> Option<&'static Declared> {
    TABLE.names.get(name)
}

/// Whether any standard name ends in this identifier.
pub fn is_last_part(part: &[u8]) -> bool {
    TABLE.last_parts.contains(part)
}

/// Whether namespace std itself declares the name, in any standard.
pub fn is_in_std(name: &[u8]) -> bool {
    static NAMES: LazyLock<FxHashSet<&[u8]>> = LazyLock::new(|| {
        let lines = include_str!("../../data/std-names.txt").lines().filter(|line| !line.starts_with('#'));
        lines.flat_map(str::split_whitespace).map(str::as_bytes).collect()
    });
    NAMES.contains(name)
}

/// Whether `outer` declares every name that `inner` would be added for, as `<iostream>` does for `<ostream>`.
pub fn contains(outer: &str, inner: &str) -> bool {
    let tables = DATA.header.iter().filter(|table| table.name == inner);
    let declared = tables.flat_map(|table| table.names.split_whitespace()).filter_map(|name| find(name.as_bytes()));
    outer != inner && declared.filter(|it| it.header == inner).all(|it| it.providers.contains(&outer))
}

/// Whether a device compiler includes the header by itself.
pub fn is_implicit_on_device(header: &str) -> bool {
    lists(&DATA.device_implicit, header.as_bytes())
}

/// Each header of C and POSIX with its names.
fn c_library() -> impl Iterator<Item = (&'static str, &'static str)> {
    let lines = include_str!("../../data/c-library.txt").lines().filter(|line| !line.starts_with('#'));
    lines.filter_map(|line| line.split_once(':'))
}

/// The C and POSIX headers that declare a name.
pub fn c_headers(name: &[u8]) -> &'static [&'static str] {
    static HEADERS: LazyLock<FxHashMap<&[u8], Vec<&str>>> = LazyLock::new(|| {
        let mut headers: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (header, names) in c_library() {
            names.split_whitespace().for_each(|name| headers.entry(name.as_bytes()).or_default().push(header));
        }
        headers
    });
    HEADERS.get(name).map_or(&[], Vec::as_slice)
}
