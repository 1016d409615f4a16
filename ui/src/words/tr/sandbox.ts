import type { Words } from "..";

export const sandbox: Words["sandbox"] = {
  title: "Komutların çalıştığı yer",
  checking: "Korumalı alan denetleniyor…",
  working: {
    native: "Bu klasörde kalır · İnternet yalnızca izninizle",
    container: "Bu klasörde kalır · Konteynerde, internetsiz",
    reduced: "Azaltılmış koruma · İnternet yok",
  },
  unsandboxed: "Komutlar korumalı alanda çalışmıyor",
  askEach: "Kalfa her komuttan önce size soracak.",
  cause: {
    not_installed: "Korumalı alan programı bubblewrap kurulu değil.",
    blocked: "Bu bilgisayar Kalfa’nın korumalı alanını engelliyor.",
    app_armor: "Ubuntu, bir yönetici izin verene kadar Kalfa’nın korumalı alanını engeller.",
    unsupported_system: "Kalfa’nın bu sistemde kendi korumalı alanı yok. Docker ya da Podman bu işi görebilir.",
    no_engine: "Docker da Podman da kurulu değil.",
    engine_failed: "Docker ya da Podman çalışmıyor veya konteyneri başlatamıyor.",
    no_image: "Konteynerin imajı henüz indirilmedi.",
  },
  name: { native: "Kalfa’nın korumalı alanı", container: "Konteyner", reduced: "Azaltılmış koruma" },
  about: {
    native: "Komutlar bu bilgisayarın programlarını kullanır ve internete yalnızca izninizle çıkar.",
    container: "Docker ya da Podman gerekir. Komutlar yalnızca imajdaki programları kullanır ve internete çıkamaz.",
    reduced:
      "Komutlar diğer dosyalarınızı okuyamaz ve yazamaz; ama adlarını görebilir, izinlerini ve tarihlerini değiştirebilir, bu klasördeki Git geçmişine zarar verebilir. İnternete çıkamaz ve sunucu çalıştıramaz.",
  },
  fixed: "Bu seçimi ortam değişkeni belirliyor.",
  image: "İmaj",
  allow: "Korumalı alana izin ver…",
  allowed: "Korumalı alana izin verildi. Kullanmak için Kalfa’yı kapatıp yeniden açın.",
  useEngine: (engine) => `${engine} kullan`,
  download: "İndir",
  busy: "Bu birkaç dakika sürebilir…",
  again: "Yeniden denetle",
  others: "Başka yollar…",
};
