"""Converts PDFs.

PDFium gives each page's words and drawings. `page` drops what is invisible and takes out tables and
form fields. `layout` has liteparse find the paragraphs, headings and lists in the rest.
"""
