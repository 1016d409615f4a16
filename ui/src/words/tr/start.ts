import type { Words } from "..";

export const start: Words["start"] = {
  progress: "Başlarken",
  steps: ["Bağlanın", "Klasör seçin", "Görev seçin"],
  sample: "Örnek klasörü dene",
  suggestions: "Önerilen görevler",
  suggestion: {
    merge: "Birbirine ait tabloları toplamlar ve bir grafikle tek çalışma kitabında birleştir",
    invoices: "Buradaki PDF’leri tarihe ve gönderene göre adlandır, bir tabloda listele",
    photos: "Buradaki fotoğrafları çekildikleri aya göre klasörlere ayır",
    deck: "Buradaki ana rapordan kısa bir sunum hazırla",
    onePdf: "Buradaki PDF’leri tek dosyada birleştir",
    documents: "Buradaki belgeleri tarihleri ve varsa tutarlarıyla bir tabloda topla",
    tables: "Buradaki tabloları incele ve dikkat çekenleri anlat",
    pictures: "Buradaki resimlere içeriklerini anlatan adlar ver",
    site: "Bu sitede bozuk bağlantı ve yazım hatası var mı, bak",
    code: "Bu projenin ne yaptığını anlat ve çalıştırmayı dene",
    clutter: "Buradaki dağınık dosyaları klasörlere ayır",
    overview: "Bu klasörde neler olduğunu anlat, hiçbir şeyi değiştirme",
    page: "Bir mahalle fırını için sade bir web sayfası yap",
    budget: "Aylık ev bütçesi için bir tablo hazırla",
    plan: "Bir haftalık akşam yemeği planını alışveriş listesiyle Word dosyası olarak yaz",
  },
};
