"""The workspace that `pincite` opens. It shows what the service returns and holds no logic."""
