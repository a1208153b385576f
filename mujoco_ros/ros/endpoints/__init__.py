"""Who owns which topic, service, action and TF frame, and for how long."""
