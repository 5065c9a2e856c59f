"""The hard domains. Each extends a built-in one, on the `frame` that they share.

To write one, follow `hr/`, and name it BASE-hard. List it in pyproject.toml, under the entry point group
`twentyfold.hard` and in the contract on the hard domains' shape. Then install the project again, and run `generate`.

- domain.py calls `hard_domain`. policy.md follows the base's, and must say where to look and which source wins.
- rules.py has each figure and date once. library/*.md are Jinja templates over its names, in which `=== ID` begins a
  document, so that documents and scenarios share their figures. threads/*.md are for `write_threads`.
- To page one of the base's lists, declare a tool of the same name that returns `page_of(items, page)`.
- A scenario reads through a `Reader`. It is run once for the reference, and once more for each buried fact. Work out
  the writes from `Reader.missed`, and never the starting rows.
- With `twins=2`, let the variant change one buried fact, such as the words of one post.
"""
