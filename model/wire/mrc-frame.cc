// SPDX-License-Identifier: GPL-2.0-only

#include "mrc-frame.h"

#include "ns3/mrc-pool.h"

#include <cstring>

namespace ns3::mrc
{

namespace
{

static_assert(sizeof(Frame) <= 128, "A frame is meant to fill two cache lines");

Pool g_frames;
[[maybe_unused]] const bool FRAME_REGISTERED = PrefetchingEvent::Register(typeid(Frame));

} // namespace

void*
Frame::operator new(std::size_t)
{
    return g_frames.Allocate(sizeof(Frame));
}

void
Frame::operator delete(void* frame)
{
    g_frames.Free(frame, sizeof(Frame));
}

uint64_t
Frame::GetLive()
{
    return g_frames.GetLive();
}

const char*
Frame::GetBody() const
{
    const auto* body = reinterpret_cast<const char*>(&outer);
    NS_ABORT_UNLESS(reinterpret_cast<const char*>(&m_extras) - body == sizeof(FrameImage::body));
    return body;
}

Ptr<Frame>
Frame::Restore(const FrameImage& image)
{
    auto frame = Create<Frame>();
    frame->trafficClass = image.trafficClass;
    frame->ecn = image.ecn;
    frame->hopLimit = image.hopLimit;
    std::memcpy(const_cast<char*>(frame->GetBody()), image.body.data(), image.body.size());
    frame->m_hasExtras = false;
    return frame;
}

FrameImage
Frame::Save() const
{
    FrameImage image{{}, trafficClass, ecn, hopLimit};
    std::memcpy(image.body.data(), GetBody(), image.body.size());
    return image;
}

PrefetchStep
Frame::Prefetch() const
{
    PrefetchBytes(sink, FrameSink::FRONT_BYTES);
    return Then<&Frame::PrefetchAtSink>(this);
}

uint32_t
Frame::NetworkBytes() const
{
    const uint32_t outerBytes = (encapsulated ? size::IPV6 : 0) + (hasSrh ? size::SRH : 0);
    if (protocol == Protocol::MRC)
    {
        return outerBytes + size::IPV6;
    }
    return outerBytes + (RunsOverIpv4(protocol) ? size::IPV4 : 0);
}

void
Frame::SetLengths()
{
    if (IsForeign())
    {
        bytes = NetworkBytes() + m_extras->packet->GetSize();
        return;
    }
    if (HasBth(protocol))
    {
        udpBytes = UdpBytes(protocol, opcode, payloadBytes, hasTimestamp);
    }
    const TelemetryTrailer* trailer = GetTrailer();
    bytes = NetworkBytes() + udpBytes + (trailer ? trailer->GetBytes() : 0);
}

void
Frame::Trim(bool lastHop)
{
    trafficClass = lastHop ? TrafficClass::TRIMMED_LAST_HOP : TrafficClass::TRIMMED;
    bytes = NetworkBytes() + size::TRIMMED;
    if (m_hasExtras)
    {
        m_extras->payload = {};
        m_extras->trailer.reset();
    }
}

void
Frame::SetUsidPath(const std::vector<uint16_t>& usids)
{
    NS_ASSERT(usids.size() <= std::size_t{2} * USIDS_PER_ADDRESS);
    encapsulated = true;
    hasSrh = usids.size() > USIDS_PER_ADDRESS;
    outer = UsidAddress::Of(usids.data(), hasSrh ? USIDS_PER_ADDRESS : usids.size());
    if (hasSrh)
    {
        Extras().segment =
            UsidAddress::Of(&usids[USIDS_PER_ADDRESS], usids.size() - USIDS_PER_ADDRESS);
        m_extras->segmentsLeft = 1;
    }
}

FrameExtras&
Frame::Extras()
{
    if (!m_extras)
    {
        m_extras = std::make_unique<FrameExtras>();
        m_hasExtras = true;
    }
    return *m_extras;
}

} // namespace ns3::mrc
