from setuptools import Extension, setup

setup(name="quick", version="1.0", ext_modules=[Extension("quick", ["quick.c"])])
