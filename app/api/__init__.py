"""The functions of `import rirl`, one a file. Commands parse options, call these, and print."""
