"""What the NVIDIA driver says, and what follows for a CNTK release."""
