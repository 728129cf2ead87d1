fn main() {
    // The built-in codemods are embedded, and cargo does not know that by itself.
    println!("cargo::rerun-if-changed=codemods");
}
