import type { Words } from "..";
import { listed, number } from "../format";

export const stage: Words["stage"] = {
  label: "Görüntülenen dosya",
  back: "Bu görünümü kapat",
  divider: "Konuşmanın genişliği",
  place: (at, count) => `${number(at)} / ${number(count)}`,
  earlierFile: "Önceki dosya",
  laterFile: "Sonraki dosya",
  previous: "Önceki",
  next: "Sonraki",
  proposed: "Henüz kaydedilmedi",
  version: "Sürüm",
  view: { changes: "Ne değişti", before: "Önce", after: "Sonra" },
  fate: { added: "Eklendi", removed: "Kaldırıldı" },

  ask: "Bunu sor",
  sheet: (name) => `“${name}” sayfası`,
  range: (address, isMany) => `${address} ${isMany ? "hücreleri" : "hücresi"}`,
  at: {
    pdf: (page) => `${page}. sayfa`,
    document: (page) => `${page}. sayfa civarı`,
    deck: (slide) => `${slide}. slayt`,
  },
  passage: (text) => `“${text}” bölümü`,
  from: (start, end) => `“${start}” ile başlayıp “${end}” ile biten bölüm`,

  find: "Bul",
  notFound: "Bulunamadı",
  zoomIn: "Yakınlaştır",
  zoomOut: "Uzaklaştır",
  fit: "Genişliğe sığdır",
  thumbnails: "Sayfalar",
  notDrawn: "Bu sayfa çizilemiyor.",
  approximate: "Sayfa düzeni yaklaşıktır.",
  hasGaps: "Sayfa düzeni yaklaşıktır ve dosyanın tamamını göstermez.",
  onlyText: "Yalnızca metni gösteriliyor.",
  looksTheSame: "Sayfaları aynı görünüyor. Notlar ya da özellikler gibi başka bir şey değişti.",
  pages(areSlides, { changed, added, removed }) {
    const noun = areSlides ? "slayt" : "sayfa";
    return listed([
      [changed, `${number(changed)} ${noun} değişti`],
      [added, `${number(added)} ${noun} eklendi`],
      [removed, `${number(removed)} ${noun} kaldırıldı`],
    ]);
  },
  paragraphs: (changed, isTracked, comments) =>
    listed([
      [changed, `${number(changed)} paragraf ${isTracked ? "izlenen değişiklik olarak " : ""}değişti`],
      [comments, `${number(comments)} yorum eklendi`],
    ]),
  newComment: "Yeni yorum",
  mail: { From: "Kimden", To: "Kime", Cc: "Bilgi", Bcc: "Gizli", Date: "Tarih" },

  sheets: "Çalışma sayfaları",
  row: "Satır",
  rows: (count) => `${number(count)} satır`,
  hiddenRow: "Bu satır dosyada gizli",
  noResult: "Dosya bir tablo programında açılana kadar sonucu yok.",
  empty: "boş",
  was: {
    typed: (old) => `Değişti. Önceki: ${old}`,
    followed: (old) => `Diğer değişikliklerle güncellendi. Önceki: ${old}`,
    restyled: () => "Yalnızca biçimi değişti",
  },
  cells: {
    sheets_added: (count) => `${number(count)} sayfa eklendi`,
    sheets_removed: (count) => `${number(count)} sayfa kaldırıldı`,
    rows_added: (count) => `${number(count)} satır eklendi`,
    rows_removed: (count) => `${number(count)} satır silindi`,
    typed: (count) => `${number(count)} değer değişti`,
    followed: (count) => `${number(count)} sonuç güncellendi`,
    restyled: (count) => `${number(count)} hücrenin biçimi değişti`,
    charts_added: (count) => `${number(count)} grafik eklendi`,
    charts_removed: (count) => `${number(count)} grafik kaldırıldı`,
  },
  chart: (name) => `Grafik: ${name}`,
  chartNotDrawn: "Kalfa bu türü çizmez.",
};
