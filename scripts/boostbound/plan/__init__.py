"""The jobs that follow from the settings. Nothing heavy is imported here."""
