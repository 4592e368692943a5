"""Proofs about every input sequence of a clocked circuit."""
