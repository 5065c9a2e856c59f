"""The domains that are played on the user's own tau2, as a library: telecom and banking_knowledge."""
