"""Numbers: the three engines, certificates, sampling, fitting and deciding claims."""
