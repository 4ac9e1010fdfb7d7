// TCP, names and certificate authorities. A failure's code is Linux's name for it.
package dev.bothy.host

import java.io.IOException
import java.net.ConnectException
import java.net.InetAddress
import java.net.InetSocketAddress
import java.net.NoRouteToHostException
import java.net.Socket
import java.net.SocketTimeoutException
import java.net.UnknownHostException
import java.security.KeyStore
import java.util.Base64
import javax.net.ssl.TrustManagerFactory
import javax.net.ssl.X509TrustManager

internal const val CONNECT_TIMEOUT_MS = 30_000
private val IP_ADDRESS = Regex("""\d+(\.\d+){3}|[\da-fA-F.]*:[\da-fA-F:.]*""")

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

internal fun resolve(name: String) = onNetwork { InetAddress.getAllByName(name).map { it.hostAddress } }

internal fun dial(call: Call, streams: Streams): Map<String, Any> {
    val address = call.params.text("address").takeIf(IP_ADDRESS::matches) ?: badCall("That is no IP address.")
    val socket = Socket().apply { tcpNoDelay = true }
    call.cancelled.thenRun(socket::close)
    onNetwork { socket.connect(InetSocketAddress(address, call.params.get<Int>("port")), CONNECT_TIMEOUT_MS) }
    val close = { abort: Boolean -> socket.use { if (abort) it.setSoLinger(true, 0) } }
    val stream = Stream(socket.getInputStream(), socket.getOutputStream(), end = socket::shutdownOutput, close = close)
    return streams.add(call, stream)
}

internal fun authorities(): List<String> {
    val factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm())
    factory.init(null as KeyStore?)
    val lines = Base64.getMimeEncoder(64, "\n".toByteArray())
    return factory.trustManagers.filterIsInstance<X509TrustManager>().flatMap { it.acceptedIssuers.toList() }.map {
        "-----BEGIN CERTIFICATE-----\n${lines.encodeToString(it.encoded)}\n-----END CERTIFICATE-----"
    }
}
