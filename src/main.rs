fn main() -> std::process::ExitCode {
    roshambot::cli::main()
}
