#let sheet = json(bytes(sys.inputs.sheet))
#let lines(texts) = texts.join(linebreak())
#set document(title: sheet.titles.at(0), date: none)
#set text(font: ("Libertinus Serif", "Gagast Sans"), size: 10pt, lang: "zh")
#set page(
  width: 210mm,
  height: if sheet.paged { 297mm } else { auto },
  margin: (x: 15mm, top: 15mm, bottom: 18mm),
  fill: white,
  footer: context if counter(page).final().first() > 1 { align(center, counter(page).display()) },
)

#align(center)[
  #text(if sheet.titles.at(0).clusters().len() > 60 { 12pt } else { 20pt }, sheet.titles.at(0))
  #for title in sheet.titles.slice(1) [ \ #text(12pt, title) ]
]
#grid(columns: (auto, 1fr), gutter: 2em, align: (left, right), text(9pt, lines(sheet.left)), text(9pt, lines(sheet.right)))
#if sheet.paged and sheet.rights != () { place(bottom + center, float: true, text(8pt, lines(sheet.rights))) }
#for number in range(sheet.systems) {
  layout(room => {
    let picture = image(str(number) + ".svg", width: room.width)
    let tall = sheet.paged and measure(picture).height > 250mm
    block(above: 2mm, below: 2mm, if tall { image(str(number) + ".svg", height: 250mm) } else { picture })
  })
}
#if not sheet.paged { align(center, text(8pt, lines(sheet.rights))) }
