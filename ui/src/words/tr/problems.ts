import type { Problem } from "../../protocol";
import { number } from "../format";
import { screens } from "./screens";
import { skills } from "./skills";
import { tools } from "./tools";
import { undo } from "./undo";

export function problem(problem: Problem): string {
  const provider = "provider" in problem ? screens.providerInSentence[problem.provider] : "";
  switch (problem.type) {
    case "no_key":
      return `${provider} için anahtar yok. Ayarlar’dan ekleyin.`;
    case "malformed_key":
      return "Bu bir anahtara benzemiyor. Çevresinde başka bir şey olmadan yeniden kopyalayın.";
    case "wrong_key":
      return `${provider} bu anahtarı kabul etmedi. Yanlış yazılmış ya da iptal edilmiş olabilir; yeniden girin.`;
    case "no_credit":
      return `${provider} hesabınızın bakiyesi bitti ya da harcama sınırı doldu. Bakiye ekleyip yeniden deneyin.`;
    case "not_permitted":
      return `${provider} hesabınızın buna izni yok. Hesabı denetleyin ya da başka bir model seçin.`;
    case "needs_workspace":
      return "Bu anahtar birden çok çalışma alanına ait. Anahtarı, ödemeyi yapacak çalışma alanının kimliğiyle birlikte yeniden girin.";
    case "privacy_settings":
      return `OpenRouter’daki gizlilik ayarlarınız ${problem.model} modelini sunan bütün şirketleri dışlıyor. Ayarları değiştirin ya da başka bir model seçin.`;
    case "tool_sign_in":
      return tools.wantsSignIn(problem.name);
    case "tool_sign_in_failed":
      return `${problem.name} için oturum açma tamamlanmadı. Yeniden deneyin.`;
    case "model_gone":
      return `${problem.model} modeli kaldırılmış ya da hiç olmamış. Başka bir model seçin.`;
    case "no_tools":
      return `${problem.model} modeli bu sunucuda dosyalarla çalışamıyor. Başka bir model seçin.`;
    case "no_model":
      return "Seçili model yok, sunucu da hiç model listelemiyor. Orada bir model yükleyin ya da birini seçin.";
    case "offline":
      return problem.local
        ? `${problem.host} adresi yanıt vermiyor. Bu bilgisayardaki model sunucusunu başlatıp yeniden deneyin.`
        : `Kalfa ${problem.host} adresine ulaşamıyor. İnternet bağlantınızı denetleyip yeniden deneyin.`;
    case "untrusted_certificate":
      return `${problem.host} bağlantısı güvenilir değil. Bilgisayarın tarihine ve ağınızın oturum açmanızı isteyip istemediğine bakın.`;
    case "bad_server":
      return `${problem.address} bir model sunucusunun adresi değil. Adresi denetleyin.`;
    case "rate_limited":
      return `${provider} kısa sürede çok fazla istek aldı. Biraz bekleyip yeniden deneyin.`;
    case "provider_down":
      return `${provider} aşırı yoğun ya da çalışmıyor. Birkaç dakika sonra yeniden deneyin.`;
    case "stalled":
      return "Model ilerlemeyi bıraktı. Yeniden deneyin ya da başka bir model seçin.";
    case "dropped":
      return "Modelin yanıtı yarıda kesildiği için kullanılmadı. Yeniden deneyin.";
    case "endless_reply":
      return `Modelin yanıtı ${number(problem.megabytes)} MB sınırını aştığı için kesildi. Başka bir model seçin.`;
    case "empty_reply":
      return "Model üst üste boş yanıt verdiği için görev bitmedi. Yeniden deneyin ya da başka bir model seçin.";
    case "too_long":
      return "Bu konuşma model için fazla uzun. Yeni bir konuşma başlatın ya da bağlamı daha büyük bir model seçin.";
    case "refused":
      return `Model bu görevi reddetti${problem.reason ? ` (${problem.reason})` : ""}. Başka sözlerle anlatın ya da başka bir model seçin.`;
    case "rejected":
      return `${provider} bu isteği geri çevirdi. Yeniden deneyin ya da başka bir model seçin.`;
    case "no_result":
      return "Model istenen türde bir sonuç vermedi. Yeniden deneyin ya da başka bir model seçin.";
    case "bad_schema":
      return "Görev sonucunun tanımı kullanılamıyor. Yeni bir görev başlatın.";
    case "bad_amount":
      return "Bu tutar kullanılamaz. 0 ile bir milyon arasında bir sayı girin.";
    case "sign_in_failed":
      return "Oturum açma tamamlanmadı. Yeniden deneyin ya da bir anahtar yapıştırın.";
    case "file_open":
      return `${problem.path} başka bir programda açık. Orada kapatıp yeniden deneyin.`;
    case "not_saved":
      return `${problem.path} yazılamadı. Başka bir yer seçin.`;
    case "keyring_locked":
      return "Bu bilgisayarın anahtarlığı kilitli. Anahtar kaydetmek ya da kayıtlı olanı kullanmak için kilidi açın.";
    case "keyring_unavailable":
      return "Bu bilgisayarda Kalfa’nın kullanabileceği bir anahtarlık olmadığı için anahtar kaydedilemez.";
    case "no_folder":
      return "Açık klasör yok. Önce bir klasör seçin.";
    case "folder_missing":
      return `${problem.path} klasörü yerinde değil. Adı değişmiş, taşınmış ya da sürücüsü çıkarılmış olabilir.`;
    case "folder_unreadable":
      return `${problem.path} klasörü açılamıyor. Okuma izniniz olan bir klasör seçin.`;
    case "folder_unsure":
      return `Kalfa, ${problem.path} klasörünün bu konuşmanın klasörü olup olmadığını anlayamadığı için ona dokunmadı. Yanıtlamak için klasörü yeniden açın.`;
    case "folder_holds_data":
      return `${problem.path} klasörü, görevlerin görmemesi gereken Kalfa verileriyle iç içe. Yalnızca işinizi içeren bir klasör seçin.`;
    case "file_missing":
      return `${problem.path} artık yerinde değil.`;
    case "file_unreadable":
      return `${problem.path} açılamıyor. Korunuyor ya da klasörün dışına çıkıyor olabilir.`;
    case "too_large_to_attach":
      return `${problem.path}, ${number(problem.megabytes)} MB sınırını aştığı için eklenemez. Onu klasöre koyun.`;
    case "too_many_attachments":
      return `Bir mesajda en çok ${problem.limit} ek olabilir. Dosyaları klasöre koyun.`;
    case "not_attachable":
      return `${problem.path} eklenemiyor. Silinmiş ya da korunuyor olabilir veya bir dosya değil.`;
    case "instructions_too_long":
      return `Talimatlar en çok ${number(problem.limit)} karakter olabilir. Kısaltın.`;
    case "changed_meanwhile":
      return `${problem.path} burada açıldıktan sonra değişti. Metninizi kopyalayıp yeniden açın.`;
    case "no_copy_to_show":
      return "Kalfa’da bu sürümün gösterilebilecek bir kopyası yok.";
    case "tool_server_exists":
      return `${problem.name} adında bir sunucu zaten var. Başka bir ad seçin ya da onun yerine koyun.`;
    case "bad_tool_server":
      return "Bu bir araç sunucusunu tanımlamıyor. Sunucunun kendi kılavuzuyla karşılaştırın.";
    case "tool_server_down":
      return `${problem.name} başlatılamadı ya da yanıt vermiyor. Araçlar bölümünden ayarlarını düzenleyin.`;
    case "bad_routine_name":
      return `Bir rutinin adı 1 ile ${problem.limit} karakter arasında olmalı.`;
    case "routine_exists":
      return `${problem.name} adlı bir rutin zaten var. Başka bir ad seçin.`;
    case "unknown_routine":
      return "O rutin kaldırılmış.";
    case "bad_schedule":
      return "Böyle bir zaman hiç gelmez. Başka bir zaman seçin.";
    case "bad_file_pattern":
      return "Kalfa o dosyaları bekleyemez. Klasörün içinde bir yer seçin.";
    case "routine_running":
      return "Bu rutin çalışıyor. Bitmesini bekleyin ya da önce durdurun.";
    case "replay_not_allowed":
      return "Tekrar dosyaları değiştirecekti, ama bu rutinin kipi buna izin vermiyor. Hiçbir şey değişmedi. İzin vermek için rutini düzenleyin.";
    case "bad_skill":
      return `Bu, beceri olarak kullanılamıyor. ${skills.fault(problem.fault)}`;
    case "skill_exists":
      return `${problem.name} adlı bir beceri zaten var. Önce onu kaldırın ya da başka bir ad seçin.`;
    case "disk_full":
      return "Disk dolu olduğu için Kalfa devam edemiyor. Yer açıp yeniden deneyin.";
    case "history_damaged":
      return `Kalfa’nın geçmişi bozulmuş. Dosyalarınız sağlam, hiçbir şey silinmedi. ${problem.path} dosyasını yedekten geri yükleyin ya da eskisini saklayarak yeni bir geçmiş başlatın.`;
    case "history_too_new":
      return `${problem.path} içindeki geçmiş daha yeni bir Kalfa’ya ait; dokunulmadı. Kalfa’yı güncelleyin.`;
    case "conversation_damaged":
      return "Bu konuşmanın bir bölümü bozulduğu için konuşma sürdürülemez. Görevleri yine geri alınabilir. Yeni bir konuşma başlatın.";
    case "conversation_too_new":
      return "Bu konuşmanın bir bölümü daha yeni bir Kalfa’ya ait. Kalfa’yı güncelleyin ya da yeni bir konuşma başlatın.";
    case "data_unavailable":
      return `Kalfa, ${problem.path} içindeki verilerini kullanamıyor. Oraya yazma izninizi denetleyip yeniden deneyin.`;
    case "undo_unavailable":
      return "Kalfa klasörün durumunu geri alma için kaydedemedi ve durdu. Yeniden deneyin ya da Ayarlar’dan tüm kopyaları silin.";
    case "too_many_files":
      return `Bu klasördeki dosya sayısı ${number(problem.limit)} sınırını aşıyor; geri alma için saklanamaz. Daha küçük bir klasör seçin.`;
    case "undo_too_new":
      return "Geri alma kopyaları daha yeni bir Kalfa’ya ait; dokunulmadı. Kalfa’yı güncelleyin.";
    case "undo_expired":
      return undo.expired;
    case "undo_damaged":
      return `Kalfa’nın geri alma deposu bozulduğu için hiçbir dosya değiştirilmiyor. ${problem.path} klasörünü yedekten geri yükleyin ya da yeni bir depo başlatın.`;
    case "undo_missing":
      return "Bu görev dosyaları değiştirdi ama Kalfa’daki kayıtların bir bölümü ya da tümü kayıp; o değişiklikler geri alınamaz.";
    case "copy_lost":
      return "Bazı dosyaların Kalfa’daki kopyaları eksik ya da bozuk olduğu için bunlar geri getirilemedi.";
    case "too_deep":
      return `Bir klasör ${problem.limit} düzeyden daha derinde olduğu için olduğu gibi bırakıldı. Onu elle silin.`;
    case "not_restored":
      return "Bazı dosyalar geri yüklenemedi. Oraya yazma izninizi denetleyip yeniden deneyin.";
    case "folder_busy":
      return "Kalfa bu klasörde hâlâ çalışıyor. Bekleyin ya da önce durdurun.";
    case "unknown_task":
    case "unknown_conversation":
      return "Bu konuşma artık yok. Yeni bir konuşma başlatın.";
    case "wrong_folder":
      return `Bu konuşma ${problem.folder} klasörüne ait. Orada sürdürün ya da yeni bir konuşma başlatın.`;
    case "busy":
      return "Bu konuşma başka bir Kalfa’da sürüyor. Bekleyin ya da orada durdurun.";
    case "nothing_to_continue":
      return "Bu görev bitti. Yeni bir görev yazın.";
    case "empty_task":
      return "Görev boş. Kalfa’nın ne yapacağını yazın.";
    case "task_too_long":
      return `Görev ${number(problem.limit)} karakterden uzun. Uzun metni klasördeki bir dosyaya koyun ve o dosyanın adını yazın.`;
    case "bad_sandbox":
      return "KALFA_SANDBOX ortam değişkeni native, container ya da reduced olmalı.";
    case "tasks_running":
      return "Bir görev sürüyor. Bekleyin ya da önce durdurun.";
    case "image_not_downloaded":
      return "İmaj indirilemedi. Adını ve internet bağlantınızı denetleyin.";
    case "sandbox_not_allowed":
      return "Korumalı alana izin verilemedi. Bunun için yönetici parolası gerekir.";
    case "no_preview":
      return "Önizleme başlatılamadı. Yeniden deneyin.";
    case "may_run":
      return `${problem.path} bir program ya da içinde program olabilir. Açarsanız Kalfa’nın koruması dışında, tüm yetkilerinizle çalışabilir.`;
    case "not_opened":
      return `Bu bilgisayardaki hiçbir program ${problem.path} dosyasını açamadı.`;
    case "link_not_opened":
      return "Bağlantı açılamadı. Kalfa yalnızca web ve e-posta bağlantılarını açar.";
    case "unexpected":
      return "Kalfa’nın içinde bir şey ters gitti. Yeniden deneyin ya da Kalfa’yı yeniden başlatın.";
  }
}
