// Package page lays out findings as a document of tables and charts, and writes it as one offline
// HTML file or as Markdown. A plan's report, the study and the advice on borrowing are all such
// documents. Every string is plain text: the writers escape it.
package page
