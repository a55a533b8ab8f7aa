"""What `tools/dev`, the integration tests and the benchmarks are built from."""
