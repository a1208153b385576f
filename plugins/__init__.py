"""The built-in plugins. They use the public plugin API alone, as any other plugin would."""
