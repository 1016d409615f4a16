import type { Words } from "..";
import { number } from "../format";

export const tools: Words["tools"] = {
  title: "Kendi araçlarınız",
  about:
    "Bir MCP sunucusu modele takviminiz gibi yeni araçlar verir. Bunlar korumalı alanın dışında çalışır ve geri alınamaz; bu yüzden Kalfa her kullanımdan önce sorar.",
  state: { resting: "Kullanılınca başlar", starting: "Başlıyor…", connected: "Bağlı", failed: "Çalışmıyor" },
  count: (count) => `${number(count)} araç`,
  check: "Denetle",
  remove: "Kaldır",
  removed: (name) => `${name} kaldırıldı.`,
  edit: "Düzenle",
  replace: "Yerine koy",
  newTarget: "Komut ya da adres",
  unchanged: (place) => `Değişmesin (${place})`,
  newSecrets: "Ayarlanacak değişkenler ya da başlıklar, her satıra bir tane",
  editNote: "Boş bıraktıklarınız aynı kalır. Kayıtlı değerler gizli olabileceği için gösterilmez.",
  always: "İşaretli araçlar sorulmadan kullanılır.",
  add: "Sunucu ekle…",
  how: "Ekleme yolu",
  way: { program: "Program", address: "Web adresi", json: "JSON yapıştır" },
  name: "Ad",
  target: { program: "Komut", address: "Adres" },
  secrets: {
    program: "Değişkenler, her satıra bir tane (isteğe bağlı)",
    address: "Başlıklar, her satıra bir tane (isteğe bağlı)",
  },
  badLine: (example) => `Her satırı şöyle yazın: ${example}`,
  definition: "Sunucunun “mcpServers” ayarları",
  trust: "Eklediğiniz program tüm yetkilerinizle başlatılır. Ayarları bu bilgisayarın anahtarlığında durur.",
  submit: "Ekle",
  withoutKeyring: "Anahtarlık olmadan ekle",
  plain: "Değişkeni ve başlığı olmayan bir sunucu, komutunda ya da adresinde gizli bilgi yoksa korumasız saklanabilir.",
};
