// Keys, sealed by a Keystore key that cannot leave this device.
package dev.bothy.android

import android.security.keystore.KeyGenParameterSpec
import android.security.keystore.KeyProperties
import android.util.AtomicFile
import dev.bothy.host.Secrets
import java.io.File
import java.security.KeyStore
import java.util.UUID
import javax.crypto.Cipher
import javax.crypto.KeyGenerator
import javax.crypto.SecretKey
import javax.crypto.spec.GCMParameterSpec

private const val KEYSTORE = "AndroidKeyStore"
private const val ALIAS = "dev.bothy.keys"
private const val CIPHER = "AES/GCM/NoPadding"
private const val IV_BYTES = 12
private const val TAG_BITS = 128

internal class KeystoreSecrets(private val folder: File) : Secrets {
    private val lock by lazy { KeyStore.getInstance(KEYSTORE).apply { load(null) }.getKey(ALIAS, null) ?: newLock() }

    private fun newLock(): SecretKey {
        val spec = KeyGenParameterSpec.Builder(ALIAS, KeyProperties.PURPOSE_ENCRYPT or KeyProperties.PURPOSE_DECRYPT)
            .setBlockModes(KeyProperties.BLOCK_MODE_GCM)
            .setEncryptionPaddings(KeyProperties.ENCRYPTION_PADDING_NONE)
            .build()
        return KeyGenerator.getInstance(KeyProperties.KEY_ALGORITHM_AES, KEYSTORE).apply { init(spec) }.generateKey()
    }

    private fun fileOf(slot: String) = AtomicFile(File(folder, "key-${UUID.nameUUIDFromBytes(slot.toByteArray())}"))

    @Synchronized
    override fun get(slot: String): String? {
        val sealed = fileOf(slot).takeIf { it.baseFile.exists() }?.readFully() ?: return null
        return Cipher.getInstance(CIPHER).run {
            init(Cipher.DECRYPT_MODE, lock, GCMParameterSpec(TAG_BITS, sealed, 0, IV_BYTES))
            updateAAD(slot.toByteArray())
            doFinal(sealed, IV_BYTES, sealed.size - IV_BYTES).decodeToString()
        }
    }

    @Synchronized
    override fun set(slot: String, key: String?) {
        val file = fileOf(slot)
        if (key == null) return file.delete()
        val cipher = Cipher.getInstance(CIPHER).apply { init(Cipher.ENCRYPT_MODE, lock) }
        cipher.updateAAD(slot.toByteArray())
        val sealed = cipher.doFinal(key.toByteArray())
        file.finishWrite(file.startWrite().apply { write(cipher.iv + sealed) })
    }
}
