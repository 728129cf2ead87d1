impl<'f> super::Analysis<'f> {
    pub fn runs_on_device(&self, _: &super::Entity<'f>) -> bool {
        false
    }
}
