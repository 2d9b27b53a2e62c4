# What differs between the releases of Python.
format: 1

# The day of each x.y.0: https://devguide.python.org/versions/
released:
  "3.6": 2016-12-23
  "3.7": 2018-06-27
  "3.8": 2019-10-14
  "3.9": 2020-10-05
  "3.10": 2021-10-04
  "3.11": 2022-10-24
  "3.12": 2023-10-02
  "3.13": 2024-10-07
  "3.14": 2025-10-07
# Parts of other Pythons' libraries: those of Python 2, those that PEP 594 and PEP 632 removed, and those of 3.14.
of_other_pythons: [
  ConfigParser, Queue, StringIO, Tkinter, __builtin__, cPickle, cStringIO, httplib, urllib2, urlparse,
  aifc, asyncore, audioop, cgi, distutils, formatter, imghdr, imp, lib2to3, parser, pipes, sndhdr, symbol, telnetlib,
  annotationlib, compression, __main__,
]
# Parts of Python's library that an older Python gets from the index, with the Python that first had them.
# From PEP 557 and PEP 567.
backports:
  contextvars: "3.7"
  dataclasses: "3.7"
