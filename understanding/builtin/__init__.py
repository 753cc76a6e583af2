"""The reader that needs no key: rules for closed classes, and a small trained model for everything else."""
