fn main() -> std::process::ExitCode {
    cxxmend::main()
}
