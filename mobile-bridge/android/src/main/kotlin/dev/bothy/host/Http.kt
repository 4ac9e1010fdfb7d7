// HTTP. The one thing decided here is that a key goes only to its own origin, and never back to the page.
package dev.bothy.host

import java.net.HttpURLConnection
import java.net.URL
import java.util.Base64

/** A shorter key is a stand-in, such as `none`, and hiding it would blot out ordinary words. */
private const val MIN_HIDDEN_IN_REFUSAL = 8

/** What a model or a repository really says must not be changed, and may hold a stand-in such as `lm-studio`. */
private const val MIN_HIDDEN_IN_ANSWER = 20

/** A slot is a kind, a slash and an origin. */
fun originOf(slot: String) = slot.substringAfter('/')

private fun basic(key: String) = Base64.getEncoder().encodeToString("x-access-token:$key".toByteArray())

/** Some services repeat the key that they were sent. */
private class Blotter(key: String?, minCharacters: Int) {
    private val forms = if (key != null && key.length >= minCharacters) listOf(key, basic(key)) else emptyList()
    private var held = ""

    fun hide(text: String) = forms.fold(text) { rest, form -> rest.replace(form, "[key]") }

    /** An end that may be the start of a key is held back until the next bytes show whether it is. */
    fun pass(bytes: ByteArray?): ByteArray? {
        if (forms.isEmpty() || (bytes == null && held.isEmpty())) return bytes
        val text = hide(held + bytes?.toString(Charsets.ISO_8859_1).orEmpty())
        val ends = (forms.maxOf { it.length } downTo 0).asSequence().map(text::takeLast)
        held = if (bytes == null) "" else ends.first { end -> forms.any { it.startsWith(end) } }
        return text.dropLast(held.length).toByteArray(Charsets.ISO_8859_1)
    }
}

/** Gives the key that it added, if any. The address is compared as text, since parsers disagree about odd ones. */
private fun HttpURLConnection.addKey(address: String, wanted: Params, secrets: Secrets): String? {
    val slot = wanted.text("slot")
    val key = (if (address.startsWith("${originOf(slot)}/")) secrets.get(slot) else null) ?: return null
    when (wanted.text("header")) {
        "authorization" -> setRequestProperty("authorization", "Bearer $key")
        "x-api-key" -> setRequestProperty("x-api-key", key)
        "basic" -> setRequestProperty("authorization", "Basic ${basic(key)}")
        else -> badCall()
    }
    return key
}

internal fun openHttp(call: Call, streams: Streams, secrets: Secrets): Map<String, Any> {
    val params = call.params
    val address = params.text("url")
    val connection = runCatching { URL(address).openConnection() }.getOrNull() as? HttpURLConnection ?: badCall()
    call.cancelled.thenRunAsync(connection::disconnect)
    connection.apply {
        requestMethod = params["method"]
        instanceFollowRedirects = false
        useCaches = false
        connectTimeout = CONNECT_TIMEOUT_MS
        for ((name, value) in params.pairs<String>("headers")) addRequestProperty(name, value)
    }
    val key = params.get<Map<*, *>?>("key")?.let { connection.addKey(address, Params(it), secrets) }
    val inRefusal = Blotter(key, MIN_HIDDEN_IN_REFUSAL)
    return onNetwork(inRefusal::hide) {
        params.get<ByteArray?>("body")?.let { body ->
            connection.doOutput = true
            connection.outputStream.use { it.write(body) }
        }
        val status = connection.responseCode
        val body = (if (status < 400) connection.inputStream else connection.errorStream) ?: "".byteInputStream()
        val blotter = if (status < 300) Blotter(key, MIN_HIDDEN_IN_ANSWER) else inRefusal
        // The status line is among them, with no name.
        val headers = connection.headerFields.filterKeys { it != null }.flatMap { (name, values) ->
            values.map { listOf(name.lowercase(), inRefusal.hide(it)) }
        }
        // Disconnecting can wait for a read that is under way.
        val stream = Stream(body, filter = blotter::pass, close = { Thread(connection::disconnect).start() })
        streams.add(call, stream) + mapOf("status" to status, "headers" to headers)
    }
}
