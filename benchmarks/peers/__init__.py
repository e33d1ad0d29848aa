"""One solver to a module, each with `run(work, variant) -> Run`."""
