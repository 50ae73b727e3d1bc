"""Tests that see the benchmark only from outside."""
