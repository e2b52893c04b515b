"""Looking for proofs. Nothing here is trusted: it hands certificates to the kernel."""
