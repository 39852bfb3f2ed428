"""For tools that expect a setup.py. The settings are in pyproject.toml."""

from setuptools import setup

setup()
