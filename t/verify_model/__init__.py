"""Random verify job files, judged by a model of what each byte should hold."""
