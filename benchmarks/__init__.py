"""Benchmarks beside the peers. Each suite is a module with `run(corpus)`, which prints Markdown."""
