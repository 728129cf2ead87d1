pub fn is_standard_header(_: &[u8]) -> bool {
    false
}
