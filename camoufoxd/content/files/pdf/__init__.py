"""Converts PDFs.

PDFium gives each page's words and drawings. `page` drops what is invisible, joins formulas, and
takes out tables and form fields. `layout` finds the paragraphs, headings and lists in the rest.
"""
