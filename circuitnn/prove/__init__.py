"""Verification: specs become logic, and one miter is exhausted or solved."""
