pub fn check_conditions(_: &crate::config::Config) -> crate::error::Result<()> {
    Ok(())
}
