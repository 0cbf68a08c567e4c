"""The bundled extensions that the engine has. Each is imported when a model names it."""
