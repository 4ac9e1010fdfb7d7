// HTTP and TCP. The one thing decided here is that a key goes only to its own origin, and never back to the page.
package dev.bothy.host

import java.io.IOException
import java.net.ConnectException
import java.net.HttpURLConnection
import java.net.InetAddress
import java.net.InetSocketAddress
import java.net.NoRouteToHostException
import java.net.Socket
import java.net.SocketTimeoutException
import java.net.URL
import java.net.UnknownHostException
import java.security.KeyStore
import java.util.Base64
import javax.net.ssl.TrustManagerFactory
import javax.net.ssl.X509TrustManager

private const val CONNECT_TIMEOUT_MS = 30_000
private const val MAX_REFUSAL_BYTES = 1 shl 20

/** A shorter one is a stand-in, such as `none`, and hiding it would blot out ordinary words. */
private const val MIN_HIDDEN_CHARACTERS = 8
private val IP_ADDRESS = Regex("""\d+(\.\d+){3}|[\da-fA-F.]*:[\da-fA-F:.]*""")

/** A slot is a kind, a slash and an origin. */
fun originOf(slot: String) = slot.substringAfter('/')

private fun URL.origin() = "$protocol://$host" + if (port in listOf(-1, defaultPort)) "" else ":$port"

/** The page gets Linux's name for what went wrong. */
internal fun <T> onNetwork(hide: (String) -> String = { it }, work: () -> T): T =
    try {
        work()
    } catch (error: IOException) {
        val code =
            when (error) {
                is UnknownHostException -> "ENOTFOUND"
                is NoRouteToHostException -> "EHOSTUNREACH"
                is SocketTimeoutException -> "ETIMEDOUT"
                is ConnectException -> if ("unreachable" in error.message.orEmpty()) "ENETUNREACH" else "ECONNREFUSED"
                else -> "ECONNRESET"
            }
        throw Failure(code, hide(error.message ?: code))
    }

internal fun openHttp(call: Call, streams: Streams, secrets: Secrets): Map<String, Any> {
    val params = call.params
    val url = runCatching { URL(params.text("url")) }.getOrNull()?.takeIf { it.protocol in listOf("http", "https") } ?: badCall()
    val wanted = params.get<Map<*, *>?>("key")?.let(::Params)
    val key = wanted?.text("slot")?.takeIf { originOf(it) == url.origin() }?.let(secrets::get)
    val basic = Base64.getEncoder().encodeToString("x-access-token:$key".toByteArray())
    val hide = { text: String ->
        if (key == null || key.length < MIN_HIDDEN_CHARACTERS) text else text.replace(key, "[key]").replace(basic, "[key]")
    }
    val connection = url.openConnection() as HttpURLConnection
    call.cancelled.thenRunAsync(connection::disconnect)
    connection.apply {
        requestMethod = params["method"]
        instanceFollowRedirects = false
        useCaches = false
        connectTimeout = CONNECT_TIMEOUT_MS
        for ((name, value) in params.pairs<String>("headers")) addRequestProperty(name, value)
        if (key != null) {
            when (wanted.text("header")) {
                "authorization" -> setRequestProperty("authorization", "Bearer $key")
                "x-api-key" -> setRequestProperty("x-api-key", key)
                "basic" -> setRequestProperty("authorization", "Basic $basic")
                else -> badCall()
            }
        }
    }
    return onNetwork(hide) {
        params.get<ByteArray?>("body")?.let { body -> connection.apply { doOutput = true }.outputStream.use { it.write(body) } }
        val status = connection.responseCode
        var body = (if (status < 400) connection.inputStream else connection.errorStream) ?: ByteArray(0).inputStream()
        if (key != null && status >= 400) {
            // Some services repeat the key in a refusal.
            val refusal = body.buffered().use { from -> generateSequence { from.read().takeIf { it >= 0 }?.toByte() }.take(MAX_REFUSAL_BYTES).toList() }
            body = hide(refusal.toByteArray().decodeToString()).byteInputStream()
        }
        val headers = connection.headerFields.filterKeys { it != null }.flatMap { (name, all) -> all.map { listOf(name.lowercase(), hide(it)) } }
        // Disconnecting can wait for a read that is under way.
        val stream = Stream(body, close = { Thread(connection::disconnect).start() })
        streams.add(call, stream) + mapOf("status" to status, "headers" to headers)
    }
}

internal fun resolve(name: String) = onNetwork { InetAddress.getAllByName(name).map { it.hostAddress } }

internal fun dial(call: Call, streams: Streams): Map<String, Any> {
    val address = call.params.text("address").takeIf(IP_ADDRESS::matches) ?: badCall("That is no IP address.")
    val socket = Socket().apply { tcpNoDelay = true }
    call.cancelled.thenRun(socket::close)
    onNetwork { socket.connect(InetSocketAddress(address, call.params.get<Int>("port")), CONNECT_TIMEOUT_MS) }
    val close = { abort: Boolean -> socket.use { if (abort) it.setSoLinger(true, 0) } }
    return streams.add(call, Stream(socket.getInputStream(), socket.getOutputStream(), socket::shutdownOutput, close))
}

internal fun authorities(): List<String> {
    val factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm()).apply { init(null as KeyStore?) }
    val lines = Base64.getMimeEncoder(64, "\n".toByteArray())
    return factory.trustManagers.filterIsInstance<X509TrustManager>().flatMap { it.acceptedIssuers.toList() }.map {
        "-----BEGIN CERTIFICATE-----\n${lines.encodeToString(it.encoded)}\n-----END CERTIFICATE-----"
    }
}
