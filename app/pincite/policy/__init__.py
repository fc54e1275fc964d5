"""Who may do what to which pages, decided by Casbin, and the redaction of what they may not see."""
