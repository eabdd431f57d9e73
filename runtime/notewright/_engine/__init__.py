"""Settings, packs and transactions: what a `Vault` is made of."""
